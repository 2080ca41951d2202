package io.lakegate.worker.sql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Declarations;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The records that belong to no relation or schema of the lake: those of roles, of the database, of macros and of Delta
 * tables. Their names start as no other record's does, and spell what follows in hex, since DuckDB ignores letter case.
 *
 * @param written the names of all the records, of any kind, that the open transaction has written
 * @param mayHaveRowSecurity false if no table of the lake has a policy
 */
public record AccessRecords(Map<String, Supplier<Access>> byName, Set<String> written, boolean mayHaveRowSecurity) {
    public static final AccessRecords NONE = new AccessRecords(Map.of(), Set.of(), false);

    public enum Subject {
        ROLE,
        DATABASE,

        MACRO,
        SCHEMA_OF_DELTA,
        TABLE_OF_DELTA;

        private String prefix() {
            return "%" + name().toLowerCase(Locale.ROOT) + ".";
        }

        public String record(String name) {
            return prefix() + HexFormat.of().formatHex(name.getBytes(UTF_8));
        }

        /** Empty for the record of something else. */
        Optional<String> nameIn(String record) {
            return Optional.of(record)
                    .filter(name -> name.startsWith(prefix()))
                    .map(name -> name.substring(prefix().length()))
                    .filter(hex -> hex.length() % 2 == 0 && hex.chars().allMatch(HexFormat::isHexDigit))
                    .map(hex -> new String(HexFormat.of().parseHex(hex), UTF_8));
        }
    }

    public static boolean includes(String record) {
        return record.startsWith("%")
                && Stream.of(Subject.values())
                        .anyMatch(each -> each.nameIn(record).isPresent());
    }

    /** With a transaction's own records, by their names. */
    public AccessRecords with(Map<String, Declarations> own) {
        Map<String, Supplier<Access>> all = new HashMap<>(byName);
        own.forEach((name, declared) -> {
            if (includes(name)) {
                all.put(name, declared::access);
            }
        });
        boolean hasPolicies =
                own.values().stream().anyMatch(each -> each.access().rowSecurity() != null);
        return new AccessRecords(all, Set.copyOf(own.keySet()), mayHaveRowSecurity || hasPolicies);
    }

    Access get(String record) {
        return byName.getOrDefault(record, () -> Access.NONE).get();
    }
}
