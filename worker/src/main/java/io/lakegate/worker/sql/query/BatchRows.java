package io.lakegate.worker.sql.query;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Formula;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The statements of a batch as rows, with a column for each of the client's parameters.
 *
 * <p>Of a batch with n parameters, parameter i is the array of the values that the client gave its $i. A list of decimals
 * has one scale, so for a numeric, parameter n + i has each value's own text.
 */
public final class BatchRows {
    /** The column with a statement's number, from one. */
    public static final Sql STATEMENT = Sql.name("@statement");

    private final Map<String, Sql> columns = new LinkedHashMap<>();
    private final int parameters;

    public BatchRows(Typing typing, int parameters) {
        this.parameters = parameters;
        for (int number = 1; number <= parameters; number++) {
            Value array = typing.parameter(number);
            columns.put(column(number), array.sql());
            if (array.type().base() == BaseType.NUMERIC) {
                columns.put(column(parameters + number), new Sql.Parameter(parameters + number));
            }
        }
    }

    /** It has no qualifier, so it means the same in each query that passes the columns on. */
    private static String column(int number) {
        return "@parameter" + number;
    }

    Value parameter(Typing typing, int number) {
        SqlType type = typing.parameter(number).type().element();
        Formula own = Formula.reading(Sql.name(column(parameters + number))).as(Formula.Role.SCALED);
        return new Value(Sql.name(column(number)), type, type.is(BaseType.NUMERIC) ? own : null, null);
    }

    /** An item of FROM. */
    public Sql item() {
        Sql values = Sql.list(
                columns.entrySet(), each -> Sql.of("unnest($1) AS $2", each.getValue(), Sql.name(each.getKey())));
        return Sql.of(
                "(SELECT CAST(unnest(generate_series(1, len($1))) AS INTEGER) AS $2, $3) AS \"@batch\"",
                new Sql.Parameter(1),
                STATEMENT,
                values);
    }

    /** All the columns, each after a comma. */
    public Sql passedOn() {
        return Sql.of(", $1, $2", STATEMENT, Sql.names(columns.keySet()));
    }
}
