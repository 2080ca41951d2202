package io.lakegate.worker.sql.gate;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.declared.Declarations;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The definitions in a lake that the gate would not have let in, as a plain DuckDB may have stored them, and the ways
 * to reach them. Names are followed without their schemas, since DuckDB's search for a name depends on who uses it.
 */
public final class UnsafeDefinitions {
    public static final UnsafeDefinitions NONE = new UnsafeDefinitions(List.of(), _ -> false);

    static final String ALL_COLUMNS = "duckdb_columns";

    /** By itself, the name is that of DuckDB's COLUMNS(...). */
    static final String STANDARD_COLUMNS = "information_schema.columns";

    /** DuckDB's own listings that bind every view of the lake. */
    private static final Set<String> LISTINGS = Set.of(
            ALL_COLUMNS, STANDARD_COLUMNS, "pg_attribute", "pg_attrdef", "pg_description", "__show_tables_expanded");

    public enum Kind {
        VIEW,
        MACRO,
        /** A table's defaults. */
        DEFAULT,
        /** What Lakegate has recorded of a relation. */
        DECLARATION,
        /** The same, when it cannot be read. */
        RECORD
    }

    /**
     * @param name in lower case
     * @param fault why it is refused, or null if its own text is in order
     */
    public record Stored(
            Kind kind,
            String name,
            boolean isCurrent,
            Mentions mentions,
            @Nullable String fault) {}

    private record Step(String name, boolean inPast) {}

    private final Map<String, List<Stored>> byName = new HashMap<>();
    private final @Nullable Stored faultyView;
    private final @Nullable Stored impostor;

    private UnsafeDefinitions(List<Stored> definitions, Predicate<String> isBuiltIn) {
        definitions.forEach(stored ->
                byName.computeIfAbsent(stored.name(), _ -> new ArrayList<>()).add(stored));
        faultyView = firstFault(definitions, stored -> stored.kind() == Kind.VIEW);
        impostor = firstFault(definitions, stored -> stored.kind() == Kind.MACRO && isBuiltIn.test(stored.name()));
    }

    public static UnsafeDefinitions of(List<Stored> definitions, SandboxRules rules) {
        return new UnsafeDefinitions(definitions, rules::isBuiltIn);
    }

    private @Nullable Stored firstFault(List<Stored> definitions, Predicate<Stored> which) {
        return definitions.stream()
                .filter(stored -> stored.isCurrent() && which.test(stored))
                .flatMap(stored -> reached(Set.of(stored.name()), false, _ -> Mentions.NONE, false).stream())
                .findFirst()
                .orElse(null);
    }

    /** Why no macro may have this name, if that is so. */
    public static Optional<String> faultOfMacroName(String name) {
        return Optional.of("permission denied for a macro named " + name)
                .filter(_ -> name.equals(GuardedArgument.LIST_CONSTRUCTOR));
    }

    public boolean isEmpty() {
        return byName.isEmpty();
    }

    /** DuckDB calls its own functions in places where no text names them, and finds the lake's macros first. */
    public void requireNoImpostor() {
        if (impostor != null) {
            throw refusal(impostor);
        }
    }

    /** Binding a view is enough to open what it reads. */
    public boolean forbidBinding(String view) {
        return impostor != null
                || reached(Set.of(view), false, _ -> Mentions.NONE, true).isPresent();
    }

    /** @param own what the session's temporary or uncommitted object of a name mentions */
    public void check(Mentions mentions, Function<String, Mentions> own) {
        reached(mentions.names(), mentions.travels(), own, true).ifPresent(stored -> {
            throw refusal(stored);
        });
        for (String table : mentions.written()) {
            Set<String> names = new HashSet<>(own.apply(table).written());
            names.add(table);
            names.stream()
                    .flatMap(name -> byName.getOrDefault(name, List.of()).stream())
                    .filter(stored -> stored.kind() == Kind.DEFAULT && stored.isCurrent())
                    .forEach(stored -> {
                        if (stored.fault() != null) {
                            throw refusal(stored);
                        }
                        check(new Mentions(stored.mentions().names(), Set.of()), own);
                    });
        }
    }

    private Optional<Stored> reached(
            Set<String> names, boolean inPast, Function<String, Mentions> own, boolean withListings) {
        Set<Step> seen = new HashSet<>();
        Deque<Step> open = new ArrayDeque<>();
        names.forEach(name -> open.add(new Step(name, inPast)));
        while (!open.isEmpty()) {
            Step step = open.remove();
            if (!seen.add(step)) {
                continue;
            }
            if (withListings && faultyView != null && LISTINGS.contains(step.name())) {
                return Optional.of(faultyView);
            }
            follow(own.apply(step.name()), step, open);
            for (Stored stored : byName.getOrDefault(step.name(), List.of())) {
                if (stored.kind() != Kind.DEFAULT && (stored.isCurrent() || step.inPast())) {
                    if (stored.fault() != null) {
                        return Optional.of(stored);
                    }
                    follow(stored.mentions(), step, open);
                }
            }
        }
        return Optional.empty();
    }

    private static void follow(Mentions mentions, Step from, Deque<Step> open) {
        mentions.names().forEach(name -> open.add(new Step(name, from.inPast() || mentions.travels())));
    }

    private static SqlException refusal(Stored stored) {
        if (stored.kind() == Kind.RECORD) {
            return Declarations.refusal("relation \"%s\"".formatted(stored.name()), String.valueOf(stored.fault()));
        }
        String what = switch (stored.kind()) {
            case VIEW -> "view";
            case MACRO -> "macro";
            case DEFAULT -> "the defaults of table";
            case DECLARATION, RECORD -> "relation";
        };
        return SandboxRules.denied(what + " " + stored.name())
                .withDetail("In its definition: " + stored.fault())
                .withHint("Drop it, and create it again without that.");
    }
}
