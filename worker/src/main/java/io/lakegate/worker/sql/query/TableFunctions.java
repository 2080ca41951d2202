package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.GuardedArgument;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Typing.Called;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Expression.Call;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.syntax.Span;
import io.lakegate.worker.sql.syntax.TypeName;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Functions in FROM. PostgreSQL's give lists, which are unnested side by side. DuckDB's own get their arguments translated. */
public final class TableFunctions {
    private static final Set<String> TO_RECORDS =
            Set.of("json_to_record", "jsonb_to_record", "json_to_recordset", "jsonb_to_recordset");

    private final Context context;
    private final Typing typing;
    private final Expressions expressions;

    public TableFunctions(Context context, Scope lateral) {
        this.context = context;
        typing = context.typing();
        expressions = new Expressions(context, lateral);
    }

    FromClauses.Item item(From.Functions item) {
        Expression first = item.calls().getFirst();
        String name = item.alias().name().isEmpty()
                ? Names.of(new Query.Item(first, null))
                : item.alias().name();
        if (item.calls().size() == 1
                && first instanceof Call call
                && Calls.builtInName(call).isEmpty()
                && !call.name().equals(List.of("coalesce"))) {
            return byDuckDb(item, name);
        }
        List<Expression> calls =
                item.calls().stream().flatMap(call -> separated(call).stream()).toList();
        List<Called> results = calls.stream()
                .map(call -> context.at(call.at(), () -> call(call, item.alias())))
                .toList();
        // With an argument of one of DuckDB's types, the call was left to it.
        if ((Calls.returnsSet(first) && !results.getFirst().returnsSet())
                || results.stream()
                        .anyMatch(result ->
                                !result.returnsSet() && result.value().type().isOpaque())) {
            return byDuckDb(item, name);
        }
        Value element = Value.of(SqlType.OPAQUE, "$1._row", Sql.name(name));
        List<Output> columns = new ArrayList<>();
        for (int i = 0; i < calls.size(); i++) {
            Called result = results.get(i);
            Value row =
                    Value.of(result.value().type(), calls.size() == 1 ? "$1" : "$1[$2]", element, Sql.number(i + 1));
            if (row.type().is(BaseType.RECORD)) {
                columns.addAll(Names.columnsOf(row));
            } else {
                String own = calls.size() == 1 ? name : Names.of(new Query.Item(calls.get(i), null));
                columns.add(new Output(
                        result.outputNames().isEmpty()
                                ? own
                                : result.outputNames().getFirst(),
                        row));
            }
        }
        if (item.ordinality()) {
            columns.add(new Output("ordinality", Value.of(SqlType.INT8, "$1._number", Sql.name(name))));
        }
        Sql source = series(calls, results).orElseGet(() -> unnested(results));
        Sql rows = Sql.of(
                item.ordinality() ? "$1 WITH ORDINALITY AS $2(_row, _number)" : "$1 AS $2(_row)",
                source,
                Sql.name(name));
        // A query round it gives the columns their names, for a star or other syntax that is left to DuckDB.
        List<SqlType.Field> fields = FromClauses.renamed(
                name, columns.stream().map(Output::field).toList(), item.alias().columns());
        RangeVariable range = RangeVariable.of(name, fields, RangeVariable.Knowledge.EXACT);
        List<Value> values = columns.stream()
                .map(column -> column.value().type().isInteger()
                        ? column.value().castTo(column.value().type())
                        : column.value())
                .toList();
        Sql sql = Sql.of("LATERAL (SELECT $1 FROM $2)$3", Sql.list(values), rows, range.alias());
        // The name of a function that returns one plain column also stands for that column.
        boolean plain =
                columns.size() == 1 && !results.getFirst().value().type().is(BaseType.RECORD);
        Output only = range.columns().getFirst();
        List<Output> hidden = plain && !only.name().equals(name) ? List.of(new Output(name, only.value())) : List.of();
        return FromClauses.Item.of(sql, new RangeVariable(name, range.columns(), hidden, range.knowledge()));
    }

    private FromClauses.Item byDuckDb(From.Functions item, String name) {
        requireNoTypes(item.alias());
        List<Expression.Part> parts =
                item.calls().stream().flatMap(this::computedArguments).toList();
        List<Span> spans = parts.stream().map(Expression.Part::span).toList();
        List<Value> values = arguments(parts);
        Sql sql = context.copy(item.span(), spans, values);
        RangeVariable range = FromClauses.described(
                context, expressions.scope(), name, item.alias().columns(), sql);
        if (range.knowledge() == RangeVariable.Knowledge.NONE && !parts.isEmpty()) {
            // An argument may read the columns of an earlier item.
            List<Value> nulls = values.stream()
                    .map(value -> value.constant() != null
                            ? value
                            : Value.of(
                                    value.type(),
                                    "CAST(NULL AS $1)",
                                    value.type().standIn().orElse(SqlType.TEXT.sql())))
                    .toList();
            range = FromClauses.described(
                    context,
                    expressions.scope(),
                    name,
                    item.alias().columns(),
                    context.copy(item.span(), spans, nulls));
        }
        return FromClauses.Item.of(
                Sql.concat(sql, item.alias().columns().isEmpty() ? Sql.of(" AS $1", Sql.name(name)) : range.alias()),
                range);
    }

    /** What follows DuckDB's CALL. */
    public Sql call(Expression parsed, Span span) {
        List<Expression.Part> parts = computedArguments(parsed).toList();
        return context.copy(span, parts.stream().map(Expression.Part::span).toList(), arguments(parts));
    }

    /** A table function may take a query of any width. */
    private List<Value> arguments(List<Expression.Part> parts) {
        return parts.stream()
                .map(part -> part.value() instanceof Expression.Subquery(Query query, int _)
                        ? rows(expressions.subquery(query).settled(typing))
                        : expressions.value(part.value()))
                .toList();
    }

    private Value rows(QueryRows rows) {
        return Value.of(
                rows.outputs().size() == 1 ? rows.values().getFirst().type() : SqlType.OPAQUE,
                "($1)",
                rows.sql(typing));
    }

    /** The others stay as they are written, since the gate knows a file's name by its form. */
    private Stream<Expression.Part> computedArguments(Expression parsed) {
        List<Expression.Argument> arguments = parsed instanceof Call call ? call.arguments() : List.of();
        return arguments.stream().map(this::withoutName).filter(part -> isComputed(part.value()));
    }

    /** DuckDB also names an argument with an equals sign. */
    private Expression.Part withoutName(Expression.Argument argument) {
        Span span = argument.span();
        return argument.value() instanceof Expression.Operator operator
                        && operator.operands().getFirst() instanceof Expression.Name
                        && context.source().tokens().get(span.from() + 1).is("=")
                ? new Expression.Part(operator.operands().getLast(), new Span(span.from() + 2, span.to()))
                : new Expression.Part(argument.value(), span);
    }

    /** DuckDB takes a name that is no column for a string, also inside the check that the gate has put round it. */
    private boolean isComputed(Expression argument) {
        return argument.nodes().stream().anyMatch(node -> switch (node) {
            case Expression.Literal _, Expression.Parameter _, Expression.ListOf _, Expression.Opaque _ -> false;
            case Call call -> !call.name().getLast().startsWith(GuardedArgument.CHECK);
            case Expression.Name name ->
                Names.isColumn(expressions.scope(), name.parts())
                        || context.variables().has(name);
            default -> true;
        });
    }

    /** unnest(a, b) is ROWS FROM (unnest(a), unnest(b)). */
    private static List<Expression> separated(Expression parsed) {
        return parsed instanceof Call call
                        && call.name().getLast().equals("unnest")
                        && call.arguments().stream()
                                .allMatch(argument -> argument.name().isEmpty())
                ? call.values().stream()
                        .<Expression>map(array -> Call.of("unnest", call.at(), List.of(array)))
                        .toList()
                : List.of(parsed);
    }

    private Called call(Expression parsed, From.Alias alias) {
        if (!(parsed instanceof Call call)) {
            return new Called(expressions.value(parsed), false, List.of());
        }
        if (TO_RECORDS.contains(call.name().getLast())) {
            return records(call, alias);
        }
        requireNoTypes(alias);
        return expressions.calls().call(call);
    }

    private static void requireNoTypes(From.Alias alias) {
        if (!alias.types().isEmpty()) {
            throw new SqlException(
                    SqlState.SYNTAX_ERROR,
                    "a column definition list is only allowed for functions returning \"record\"");
        }
    }

    /** The column list says which keys to take from each object, and as which types. */
    private Called records(Call call, From.Alias alias) {
        if (alias.types().size() != alias.columns().size()
                || alias.types().isEmpty()
                || call.arguments().size() != 1) {
            throw new SqlException(
                    SqlState.SYNTAX_ERROR, "a column definition list is required for functions returning \"record\"");
        }
        String function = call.name().getLast();
        SqlType json = SqlType.of(function.startsWith("jsonb") ? BaseType.JSONB : BaseType.JSON);
        Value document = expressions.as(json, call.values().getFirst(), function);
        boolean several = function.endsWith("set");
        Value object = several ? Value.of(Sql.of("_object"), json) : document;
        List<Output> fields = new ArrayList<>();
        for (int i = 0; i < alias.columns().size(); i++) {
            TypeName parsed = alias.types().get(i);
            SqlType type = TypeNames.resolve(parsed)
                    .orElseThrow(() -> context.error(
                            SqlState.UNDEFINED_OBJECT,
                            "type \"%s\" does not exist".formatted(parsed.name()),
                            parsed.at()));
            fields.add(new Output(
                    alias.columns().get(i),
                    typing.column(object, new SqlType.Field(alias.columns().get(i), type))));
        }
        Value record = Names.record(fields);
        if (!several) {
            return new Called(record, false, List.of());
        }
        Value objects = typing.call(json.name() + "_array_elements", List.of(document));
        return new Called(
                Value.of(record.type(), "list_transform($1, lambda _object: $2)", objects, record), true, List.of());
    }

    /** DuckDB's table function streams a series of integers, which as a list might not fit in memory. */
    private Optional<Sql> series(List<Expression> calls, List<Called> results) {
        if (calls.size() == 1
                && calls.getFirst() instanceof Call call
                && call.name().getLast().equals("generate_series")
                && results.getFirst().value().type().isInteger()) {
            List<Value> bounds = call.values().stream()
                    .map(bound -> expressions.as(SqlType.INT8, bound, "generate_series"))
                    .toList();
            if (bounds.size() == 2 || bounds.getLast().constantInteger().orElse(0) != 0) {
                return Optional.of(Sql.of("generate_series($1)", Sql.list(bounds)));
            }
        }
        return Optional.empty();
    }

    private static Sql unnested(List<Called> results) {
        List<Sql> lists = results.stream()
                .map(result -> result.returnsSet() ? result.value().sql() : Sql.of("[$1]", result.value()))
                .toList();
        return Sql.of(lists.size() == 1 ? "unnest($1)" : "unnest(list_zip($1))", Sql.list(lists));
    }
}
