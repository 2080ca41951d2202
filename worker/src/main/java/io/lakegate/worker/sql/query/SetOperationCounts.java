package io.lakegate.worker.sql.query;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Set operations on rows that are equal, though DuckDB would tell them apart. How many of a kind each side has decides how
 * many are kept. A whole tree of operations is one query, because DuckDB's planning doubles with each window that is
 * inside another.
 *
 * @param kept that number, given the index that the first of these sides has
 */
record SetOperationCounts(List<Sql> sides, IntFunction<Sql> kept, boolean onlyUnions) {
    static SetOperationCounts of(Sql side) {
        return new SetOperationCounts(
                List.of(side), i -> Sql.of("count(*) FILTER (WHERE \"@side\" = $1) OVER _equal", Sql.number(i)), true);
    }

    SetOperationCounts then(String operator, SetOperationCounts right) {
        boolean unions = onlyUnions && right.onlyUnions && operator.startsWith("UNION");

        return new SetOperationCounts(
                Stream.concat(sides.stream(), right.sides.stream()).toList(),
                i -> combined(operator, kept.apply(i), right.kept.apply(i + sides.size())),
                unions);
    }

    private static Sql combined(String operator, Sql left, Sql right) {
        return switch (operator) {
            case "UNION" -> Sql.of("least($1 + $2, 1)", left, right);
            case "UNION ALL" -> Sql.of("($1 + $2)", left, right);
            case "INTERSECT" -> Sql.of("least($1, $2, 1)", left, right);
            case "INTERSECT ALL" -> Sql.of("least($1, $2)", left, right);
            case "EXCEPT" -> Sql.of("least($1, CAST($2 = 0 AS INTEGER))", left, right);
            case "EXCEPT ALL" -> Sql.of("greatest($1 - $2, 0)", left, right);
            default -> throw new IllegalArgumentException(operator);
        };
    }

    /** The last operator must not be UNION ALL, which keeps each row as it is written. */
    Sql sql(Typing typing, List<SqlType.Field> fields) {
        List<Output> columns = RangeVariable.references("_both", fields);
        List<Value> values = Output.values(columns);
        List<Sql> numbered = IntStream.range(0, sides.size())
                .mapToObj(i -> Sql.of("SELECT $1, * FROM $2", Sql.number(i), sides.get(i)))
                .toList();
        Sql names = Sql.list(Output.engineNames(columns));
        Sql all = Sql.of("($1) AS _both(\"@side\", $2)", Sql.join(" UNION ALL ", numbered), names);
        Sql window = Sql.of("WINDOW _equal AS (PARTITION BY $1)", Sql.list(values, typing::equalityKey));
        Sql most = onlyUnions ? Sql.number(1) : kept.apply(0);
        Sql qualify = Sql.of("QUALIFY row_number() OVER (_equal ORDER BY \"@side\") <= $1", most);
        return Sql.of("(SELECT $1 FROM $2 $3 $4)", QueryRows.selectList(columns, values), all, window, qualify);
    }
}
