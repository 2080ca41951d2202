package io.lakegate.worker.sql.dml;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.change.FastPath;
import io.lakegate.worker.sql.change.InsertValue;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.command.Placeholders;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.fragment.Variance;
import io.lakegate.worker.sql.query.ChangePlanner;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.query.FromClauses;
import io.lakegate.worker.sql.query.Queries;
import io.lakegate.worker.sql.query.QueryRows;
import io.lakegate.worker.sql.query.RangeVariable;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.syntax.Statement;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;

/** INSERT. Every column that a row leaves out gets its default here, since DuckLake cannot store them all. */
record Inserts(WriteTarget written, Context context, RuleTranslator translator) {
    private static final String GIVEN = "_given";

    Inserts(WriteTarget written) {
        this(written, written.context(), written.translator());
    }

    QueryRows insert(Statement.Insert insert) {
        Query source = insert.source();
        List<List<Expression>> values = source == null
                ? List.of(List.of())
                : source.body() instanceof Query.Values list && source.isOnlyBody() && !insert.byName()
                        ? list.rows()
                        : List.of();
        Sql rows = source != null && values.isEmpty() ? queryRows(insert, source) : valueRows(insert, values);
        Sql stored = context.changes().batch().isEmpty()
                ? rows
                : Sql.of("SELECT $1 FROM ($2)", Sql.names(written.table().columnNames()), rows);
        Sql direct = Sql.of("INSERT INTO $1 $2", translator.sql(), stored);
        boolean readsNothing = context.changes().readsNothing()
                && written.table().columns().stream()
                        .noneMatch(column -> column.type().isOpaque());
        // Without parameters, a query that reads no table makes its rows itself, and they are likely to be many.
        boolean few = !values.isEmpty() || new Placeholders(context.source()).highest() > 0;
        if (insert.conflict() == null
                && insert.returning().isEmpty()
                && written.rules().allow(FastPath.DIRECT_INSERT)
                && !context.changes().takes(direct)
                && (!readsNothing || !few || context.changes().mode() == ChangePlanner.Mode.NEEDED)) {
            return written.direct(direct);
        }
        RowChange change = translator.stage(
                Sql.concat(written.with(), rows), List.of(), Set.of(RowChange.Action.INSERT), Set.of(), Set.of());
        if (insert.conflict() != null) {
            change = new Upserts(written, change).resolve(insert.conflict());
        } else if (readsNothing && written.rules().allow(FastPath.DEFERRED_INSERT)) {
            List<Expression> row = values.size() == 1 ? values.getFirst() : List.of();
            boolean constant = !row.isEmpty()
                    && context.changes().batch().isEmpty()
                    && written.rules().allow(FastPath.CONSTANT_ROWS);
            List<InsertValue> known =
                    constant ? new InsertValues(written).of(columns(insert.columns(), row), row) : List.of();
            context.changes().onlyValues(known);
        }
        return written.returning(change, insert.returning(), CarriedColumns.NONE);
    }

    /** A value for every column of the table, by its name. */
    Map<String, Sql> row(Statement.MergeAction.Add add, Scope scope) {
        List<Attribute> columns = columns(add.columns(), add.values());
        return withDefaults(columns, values(columns, add.overriding(), add.values(), new Expressions(context, scope)));
    }

    private Map<String, Sql> withDefaults(List<Attribute> given, List<Sql> values) {
        Map<String, Sql> byName = new HashMap<>();
        for (int i = 0; i < given.size(); i++) {
            byName.put(given.get(i).name(), values.get(i));
        }
        for (Attribute column : written.table().columns()) {
            byName.computeIfAbsent(
                    column.name(), _ -> translator.defaultValue(column).sql());
        }
        return byName;
    }

    /** A select list with the table's columns. */
    private Sql select(List<Attribute> given, List<Sql> values) {
        Map<String, Sql> row = withDefaults(given, values);
        List<Sql> items = new ArrayList<>();
        for (Attribute column : written.table().columns()) {
            Sql value = translator.inColumnType(requireNonNull(row.get(column.name())), column);
            items.add(Sql.of("$1 AS $2", value, Sql.name(column.name())));
        }
        return Sql.of("SELECT $1", Sql.list(items));
    }

    private List<Sql> values(
            List<Attribute> columns, Statement.Overriding overriding, List<Expression> row, Expressions source) {
        List<Sql> values = new ArrayList<>();
        for (Attribute column : columns) {
            Expression given = row.get(values.size());
            Sql value = written.assigned(given, column, source);
            values.add(given instanceof Expression.Default ? value : overridden(value, column, overriding));
        }
        return values;
    }

    private Sql overridden(Sql value, Attribute column, Statement.Overriding overriding) {
        if (column.generated()
                || (column.identity() == Identity.ALWAYS && overriding == Statement.Overriding.NOTHING)) {
            SqlException error =
                    WriteTarget.generatedAlways("cannot insert a non-DEFAULT value into column \"%s\"", column);
            throw column.generated() ? error : error.withHint("Use OVERRIDING SYSTEM VALUE to override.");
        }
        return column.identity() != Identity.NONE && overriding == Statement.Overriding.USER_VALUE
                ? translator.defaultValue(column).sql()
                : value;
    }

    private Sql valueRows(Statement.Insert insert, List<List<Expression>> rows) {
        List<Expression> first = rows.getFirst();
        List<Attribute> columns = columns(insert.columns(), first);
        Expressions source = new Expressions(context, written.outer());
        if (rows.size() == 1) {
            Sql select = select(columns, values(columns, insert.overriding(), first, source));
            return context.changes()
                    .batch()
                    .map(batch -> Sql.of(
                            "$1$2 FROM $3",
                            select,
                            insert.conflict() == null ? written.statementNumber() : batch.passedOn(),
                            batch.item()))
                    .orElse(select);
        }
        List<Sql> lists = new ArrayList<>();
        for (List<Expression> row : rows) {
            if (row.size() != columns.size()) {
                int at = row.getFirst().at();
                throw context.error(SqlState.SYNTAX_ERROR, "VALUES lists must all be the same length", at);
            }
            List<Sql> values = values(columns, insert.overriding(), row, source);
            for (int i = 0; i < values.size(); i++) {
                // DuckDB's common type for unlike decimals may give up digits.
                if (columns.get(i).type().isOpaque() || columns.get(i).type().base() == BaseType.NUMERIC) {
                    values.set(i, translator.inColumnType(values.get(i), columns.get(i)));
                }
            }
            lists.add(Sql.of("($1)", Sql.list(values)));
        }
        return over(Sql.of("VALUES $1", Sql.list(lists)), columns, (value, _) -> value);
    }

    private Sql queryRows(Statement.Insert insert, Query source) {

        QueryRows rows = Queries.translate(context, source, written.outer());
        List<Expression.Name> named =
                insert.byName() ? outputNames(rows, insert.target().at()) : insert.columns();
        if (rows.isOpen()) {
            RangeVariable range = FromClauses.rangeOf(context, written.outer(), GIVEN, List.of(), rows);
            int expected = named.isEmpty() ? written.named().columns().size() : named.size();
            int count = range.knowledge() == RangeVariable.Knowledge.NONE
                    ? expected
                    : range.columns().size();
            List<Attribute> columns = columns(named, count, insert.target().at());
            // A row of another width than was assumed must not get through.
            Sql nulls = Sql.list(Collections.nCopies(count, Value.NULL));
            Sql query = Sql.of("($1) UNION ALL (SELECT $2 LIMIT 0)", rows.sql(context.typing()), nulls);
            return over(query, columns, (value, column) -> {
                Value stored = translator.stored(Value.of(value, SqlType.OPAQUE), column);
                return overridden(stored.sql(), column, insert.overriding());
            });
        }
        List<Attribute> columns =
                columns(named, rows.outputs().size(), insert.target().at());
        List<Value> values = new ArrayList<>();
        columns.forEach(column ->
                values.add(translator.stored(rows.outputs().get(values.size()).value(), column)));
        return over(rows.sql(values), columns, (value, column) -> overridden(value, column, insert.overriding()));
    }

    /** For DuckDB's BY NAME, which ignores letter case. */
    private List<Expression.Name> outputNames(QueryRows rows, int at) {
        RangeVariable range = FromClauses.rangeOf(context, written.outer(), GIVEN, List.of(), rows);
        if (range.knowledge() == RangeVariable.Knowledge.NONE) {
            throw FromClauses.unknownColumns(context, written.outer(), rows.sql(context.typing()), "INSERT BY NAME");
        }
        List<String> own = written.named().columnNames();
        return range.columns().stream()
                .map(column -> own.stream()
                        .filter(column.name()::equalsIgnoreCase)
                        .findFirst()
                        .orElse(column.name()))
                .map(name -> new Expression.Name(List.of(name), at))
                .toList();
    }

    private Sql over(Sql query, List<Attribute> columns, BiFunction<Sql, Attribute, Sql> finish) {
        List<Sql> values = new ArrayList<>();
        columns.forEach(column -> values.add(finish.apply(Sql.name(List.of(GIVEN, column.name())), column)));
        Sql select = select(columns, values);
        Sql from =
                Sql.of("($1) AS $2($3)", query, Sql.name(GIVEN), Sql.list(columns, column -> Sql.name(column.name())));
        // Numbering the rows keeps DuckDB to one thread, so that a sequence's values come in their order.
        Sql numbered = Sql.of("(SELECT * FROM $1 QUALIFY row_number() OVER () > 0) AS $2", from, Sql.name(GIVEN));
        return Sql.of("$1 FROM $2", select, select.variance() == Variance.HAS_EFFECT ? numbered : from);
    }

    private List<Attribute> columns(List<Expression.Name> named, List<Expression> row) {
        if (row.isEmpty()) {
            written.guard().require(Privilege.INSERT, List.of());
            return List.of();
        }
        return columns(named, row.size(), row.getLast().at());
    }

    /** The named columns, or else as many of the table's first columns as there are values. */
    private List<Attribute> columns(List<Expression.Name> named, int count, int at) {
        List<Attribute> columns = named.isEmpty()
                ? written.firstColumns(count)
                : named.stream().map(written::column).toList();
        Set<String> seen = new HashSet<>();
        for (Expression.Name name : named) {
            if (!seen.add(written.column(name).name())) {
                String message = "column \"%s\" specified more than once"
                        .formatted(name.parts().getFirst());
                throw context.error(SqlState.DUPLICATE_COLUMN, message, name.at());
            }
        }
        if (count != columns.size()) {
            String more =
                    count > columns.size() ? "expressions than target columns" : "target columns than expressions";
            throw context.error(SqlState.SYNTAX_ERROR, "INSERT has more " + more, at);
        }
        written.guard().require(Privilege.INSERT, columns);
        return columns;
    }
}
