package io.lakegate.worker.sql.schema;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.reference.ReferenceTable;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's index methods and their operator classes, which say what can be indexed and how that is printed. */
public final class OperatorClasses {
    private static final long ANY_ARRAY = 2277;

    private static final Lazy<Map<String, Long>> METHODS = new Lazy<>(() -> ReferenceTable.PG_AM.rows().stream()
            .filter(row -> row[3].equals("i"))
            .collect(Collectors.toMap(row -> row[1], row -> Long.valueOf(row[0]))));

    private static final Lazy<Map<Long, List<OperatorClass>>> BY_TYPE =
            new Lazy<>(() -> ReferenceTable.PG_OPCLASS.rows().stream()
                    .map(row -> new OperatorClass(
                            Long.parseLong(row[0]),
                            Long.parseLong(row[1]),
                            row[2],
                            Long.parseLong(row[6]),
                            row[7].equals("t")))
                    .collect(Collectors.groupingBy(OperatorClass::type)));

    /** The operators =, by the OIDs of their operands' types. */
    private static final Lazy<Map<String, Long>> EQUALITIES =
            new Lazy<>(() -> ReferenceTable.PG_OPERATOR.rows().stream()
                    .filter(row -> row[1].equals("="))
                    .collect(Collectors.toMap(row -> row[7] + " " + row[8], row -> Long.valueOf(row[0]))));

    public record OperatorClass(long oid, long method, String name, long type, boolean isDefault) {}

    private OperatorClasses() {}

    /** The OID of an index method. */
    public static Optional<Long> method(String name) {
        return Optional.ofNullable(METHODS.get().get(name));
    }

    public static boolean exists(long method, String name) {
        return BY_TYPE.get().values().stream()
                .flatMap(List::stream)
                .anyMatch(each -> each.method() == method && each.name().equals(name));
    }

    /** @param name null for the type's default class */
    public static Optional<OperatorClass> find(long method, @Nullable String name, SqlType type) {
        Stream<Long> accepted = type.isArray()
                ? Stream.of(ANY_ARRAY)
                : storedAs(type.base()).stream()
                        .map(base -> (long) PgType.of(base).oid());
        return accepted.flatMap(oid -> BY_TYPE.get().getOrDefault(oid, List.of()).stream())
                .filter(each -> each.method() == method
                        && (name == null ? each.isDefault() : each.name().equals(name)))
                .findFirst();
    }

    /** The OID of the operator that compares a key's column with another, or 0. */
    public static long equality(SqlType key, SqlType other) {
        long left = comparedAs(key);
        Map<String, Long> operators = EQUALITIES.get();
        return operators.getOrDefault(left + " " + comparedAs(other), operators.getOrDefault(left + " " + left, 0L));
    }

    private static long comparedAs(SqlType type) {
        return find(method("btree").orElseThrow(), null, type)
                .map(OperatorClass::type)
                .orElse(0L);
    }

    private static List<BaseType> storedAs(BaseType type) {
        return switch (type) {
            case VARCHAR, TEXT -> List.of(BaseType.TEXT, BaseType.BPCHAR);
            default -> List.of(type, type.name().startsWith("REG") ? BaseType.OID : type);
        };
    }
}
