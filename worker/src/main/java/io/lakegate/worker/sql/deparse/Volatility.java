package io.lakegate.worker.sql.deparse;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.reference.ReferenceTable;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.types.Overloads;
import io.lakegate.worker.sql.types.Signature;
import io.lakegate.worker.sql.types.SqlType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which of PostgreSQL's functions, operators and casts may give another answer for the same arguments. */
final class Volatility {
    private static final int VOLATILITY = 14;
    private static final int PARAMETERS = 19;

    /** By {@link Signature#key}. */
    private static final Lazy<Set<String>> MUTABLE = new Lazy<>(() -> {
        Map<String, String> types = new HashMap<>();
        ReferenceTable.PG_TYPE.rows().forEach(row -> types.put(row[0], row[1]));
        return ReferenceTable.PG_PROC.rows().stream()
                .filter(row -> !row[VOLATILITY].equals("i"))
                .map(row -> Stream.of(row[PARAMETERS].replaceAll("[{}]", "").split(",", -1))
                        .map(oid -> types.getOrDefault(oid, ""))
                        .collect(Collectors.joining(",", row[1] + "(", ")")))
                .collect(Collectors.toSet());
    });

    private Volatility() {}

    /** Only the outermost step of the expression counts. A function of DuckDB's own gives no promise. */
    static boolean isMutable(Expression expression, Function<Expression, SqlType> typeOf) {
        return switch (expression) {
            case Expression.Keyword _ -> true;
            case Expression.Call call ->
                isMutable(call, call.values().stream().map(typeOf).toList());
            case Expression.Cast cast -> isMutableCast(typeOf.apply(cast.operand()), typeOf.apply(cast));
            case Expression.Operator operator -> {
                List<SqlType> types = operator.operands().stream().map(typeOf).toList();
                yield types.stream().anyMatch(type -> type.is(BaseType.TIMESTAMPTZ))
                        && types.stream().anyMatch(type -> !type.is(BaseType.TIMESTAMPTZ) && !type.isUntyped());
            }
            default -> false;
        };
    }

    private static boolean isMutable(Expression.Call call, List<SqlType> types) {
        String name = call.name().getLast();
        Optional<SqlType> cast = SqlType.named(name).filter(_ -> types.size() == 1);
        if (cast.isPresent()) {
            return isMutableCast(types.getFirst(), cast.get());
        }
        if (name.equals("uuid_generate_v4") || !Signature.isBuiltIn(name)) {
            return !List.of("coalesce", "greatest", "least", "nullif").contains(name);
        }
        return Overloads.resolve(Signature.named(name), types, true).stream()
                .anyMatch(match -> MUTABLE.get().contains(match.signature().key()));
    }

    /** The time zone or the date style would decide. */
    private static boolean isMutableCast(SqlType from, SqlType to) {
        if (from.isUntyped() || from.base() == to.base()) {
            return false;
        }
        Set<BaseType> ends = Set.of(from.base(), to.base());
        return ends.contains(BaseType.TIMESTAMPTZ)
                || (Stream.of(BaseType.DATE, BaseType.TIMESTAMP, BaseType.INTERVAL)
                                .anyMatch(ends::contains)
                        && Stream.of(BaseType.TEXT, BaseType.VARCHAR, BaseType.BPCHAR)
                                .anyMatch(ends::contains));
    }
}
