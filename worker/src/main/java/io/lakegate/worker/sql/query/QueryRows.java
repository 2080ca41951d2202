package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A translated query whose select list is still open to change, because what uses a query decides the last casts:
 * INSERT its columns' types, UNION the common types, and the client the forms that it is shown.
 *
 * @param query gives the SQL, with these values, which are made from the outputs', as the select list
 */
public record QueryRows(List<Output> outputs, Function<List<Value>, Sql> query) {
    private static final String INNER = "_query";

    /** A finished query with these columns. Other values are computed in a query round it. */
    static QueryRows of(Sql finished, List<SqlType.Field> fields) {
        RangeVariable range = RangeVariable.of(INNER, fields);
        List<Output> columns = range.columns();
        List<Value> plain = Output.values(columns);
        return new QueryRows(
                columns,
                values -> sameSql(values, plain)
                        ? finished
                        : Sql.of("SELECT $1 FROM ($2)$3", selectList(columns, values), finished, range.alias()));
    }

    /** A finished query whose columns only DuckDB knows. */
    public static QueryRows unknown(Sql finished) {
        return new QueryRows(List.of(new Output("", Value.of(Sql.of("*"), SqlType.OPAQUE))), _ -> finished);
    }

    public static Sql selectList(List<Output> outputs, List<Value> values) {
        List<Sql> names = RangeVariable.engineNames(outputs.stream()
                .map(output -> output.isStar() ? "*" : output.name())
                .toList());
        List<Sql> items = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            items.add(outputs.get(i).isStar() ? values.get(i).sql() : Sql.of("$1 AS $2", values.get(i), names.get(i)));
        }
        // DuckDB wants at least one column.
        return items.isEmpty() ? Sql.of("NULL") : Sql.list(items);
    }

    @SuppressWarnings("ReferenceEquality") // Comparing whole trees would be slow, and a miss costs only a subquery.
    static boolean sameSql(List<Value> some, List<Value> others) {
        boolean same = some.size() == others.size();
        for (int i = 0; same && i < some.size(); i++) {
            same = some.get(i).sql() == others.get(i).sql();
        }
        return same;
    }

    /** Whether it has a star that could not be expanded, so that the outputs do not tell its columns. */
    public boolean isOpen() {
        return outputs.stream().anyMatch(Output::isStar);
    }

    public List<Value> values() {
        return Output.values(outputs);
    }

    public List<SqlType.Field> fields() {
        return Output.fields(outputs);
    }

    public Sql sql(List<Value> values) {
        return query.apply(values);
    }

    public Sql sql(Typing typing) {
        return sql(settled(typing).values());
    }

    /** With text for the columns that are still untyped. */
    public QueryRows settled(Typing typing) {
        List<Output> typed = outputs.stream()
                .map(each -> each.with(typing.settled(each.value())))
                .toList();
        QueryRows rows = new QueryRows(typed, query);
        return isOpen() ? rows.unpacked() : rows;
    }

    /** For a subquery, whose columns another query reads. */
    QueryRows passedOut(Typing typing) {
        List<Output> passed = outputs.stream()
                .map(each -> each.with(typing.numerics().passedOut(each.value())))
                .toList();
        return new QueryRows(passed, query).settled(typing);
    }

    /** For a query whose columns go on under DuckDB's types. */
    QueryRows unpacked() {
        return new QueryRows(
                outputs.stream().map(each -> each.with(each.value().unpacked())).toList(), query);
    }

    /** The type of a subquery that stands for one value, or for an array of them. */
    SqlType onlyType() {
        if (!isOpen() && outputs.size() != 1) {
            throw SqlState.SYNTAX_ERROR.error("subquery must return only one column");
        }
        return outputs.getFirst().value().type();
    }

    /** With the select list fixed, as DISTINCT needs. */
    QueryRows sealed(Typing typing) {
        QueryRows passed = passedOut(typing);
        return isOpen() ? unknown(passed.sql(typing)) : of(passed.sql(typing), passed.fields());
    }

    QueryRows around(UnaryOperator<Sql> wrap) {
        return new QueryRows(outputs, query.andThen(wrap));
    }
}
