package io.lakegate.worker.sql.query;

import static java.util.Objects.requireNonNullElse;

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
import io.lakegate.worker.sql.syntax.Span;
import io.lakegate.worker.sql.syntax.TypeName;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Functions in FROM. PostgreSQL's give lists, which are unnested side by side. DuckDB's own get their arguments translated. */
public record TableFunctions(Context context, Typing typing, Expressions expressions) {
    private static final Set<String> TO_RECORDS =
            Set.of("json_to_record", "jsonb_to_record", "json_to_recordset", "jsonb_to_recordset");

    public TableFunctions(Context context, Scope lateral) {
        this(context, context.typing(), new Expressions(context, lateral));
    }

    FromClauses.Item item(From.Functions item) {
        Expression first = item.calls().getFirst();
        From.Alias alias = item.alias();
        String name = alias.name().isEmpty() ? Names.of(first) : alias.name();
        if (item.calls().size() == 1
                && first instanceof Call call
                && Calls.builtInName(call).isEmpty()
                && !call.name().equals(List.of("coalesce"))) {
            return byDuckDb(item, name);
        }
        List<Expression> calls =
                item.calls().stream().flatMap(TableFunctions::separated).toList();
        List<Called> results = calls.stream()
                .map(call -> context.at(call.at(), () -> call(call, alias)))
                .toList();
        // With an argument of one of DuckDB's types, the call was left to it.
        boolean isOpaque = results.stream()
                .anyMatch(each -> !each.returnsSet() && each.value().type().isOpaque());
        if (isOpaque || (Calls.returnsSet(first) && !results.getFirst().returnsSet())) {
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
                String own = calls.size() == 1 ? name : Names.of(calls.get(i));
                columns.add(new Output(requireNonNullElse(result.firstOutput(), own), row));
            }
        }
        if (item.ordinality()) {
            columns.add(new Output("ordinality", Value.of(SqlType.INT8, "$1._number", Sql.name(name))));
        }
        Optional<Sql> series = series(calls, results);
        Sql source = series.orElseGet(() -> Sql.of("unnest($1)", zipped(results)));
        Sql rows = item.ordinality()
                ? Sql.of("$1 WITH ORDINALITY AS $2(_row, _number)", source, Sql.name(name))
                : Sql.of("$1 AS $2(_row)", source, Sql.name(name));
        // A query round it gives the columns their names, for a star or other syntax that is left to DuckDB.
        RangeVariable range =
                RangeVariable.of(name, FromClauses.renamed(name, Output.fields(columns), alias.columns()));
        List<Sql> values = columns.stream()
                .map(each -> each.type().isInteger()
                        ? each.value().castTo(each.type()).sql()
                        : each.sql())
                .toList();
        Sql sql = Sql.of("LATERAL (SELECT $1 FROM $2)$3", Sql.list(values), rows, range.alias());
        // The name of a function that returns one plain column also stands for that column.
        boolean plain =
                columns.size() == 1 && !results.getFirst().value().type().is(BaseType.RECORD);
        Output only = range.columns().getFirst();
        List<Output> hidden = plain && !only.name().equals(name) ? List.of(new Output(name, only.value())) : List.of();
        Expansions.Rows expansion = series.isPresent() || calls.size() > 1
                ? null
                : new Expansions.Rows(zipped(results), item.ordinality(), values);
        return new FromClauses.Item(
                sql,
                List.of(new RangeVariable(name, range.columns(), hidden, range.knowledge())),
                range.columns(),
                expansion);
    }

    private FromClauses.Item byDuckDb(From.Functions item, String name) {
        requireNoTypes(item.alias());
        List<Expression.Part> parts =
                item.calls().stream().flatMap(this::computedArguments).toList();
        List<String> aliases = item.alias().columns();
        List<Value> values = arguments(parts);
        Sql sql = context.copy(item.span(), parts, values);
        RangeVariable range = FromClauses.described(context, expressions.scope(), name, aliases, sql);
        if (range.knowledge() == RangeVariable.Knowledge.NONE && !parts.isEmpty()) {
            // An argument may read the columns of an earlier item.
            List<Sql> standIns = values.stream().map(TableFunctions::standIn).toList();
            Sql alone = context.copy(item.span(), parts, standIns);
            range = FromClauses.described(context, expressions.scope(), name, aliases, alone);
        }
        if (item.calls().getFirst() instanceof Call call) {
            range = TimeTravelTables.ofChanges(context, call, range);
        }
        Sql alias = aliases.isEmpty() ? Sql.of(" AS $1", Sql.name(name)) : range.alias();
        return FromClauses.Item.of(Sql.concat(sql, alias), range);
    }

    private static Sql standIn(Value value) {
        return value.constant() != null
                ? value.sql()
                : Sql.of("CAST(NULL AS $1)", value.type().standIn().orElse(SqlType.TEXT.sql()));
    }

    /** What follows DuckDB's CALL. */
    public Sql call(Expression parsed, Span span) {
        List<Expression.Part> parts = computedArguments(parsed).toList();
        return context.copy(span, parts, arguments(parts));
    }

    private List<Value> arguments(List<Expression.Part> parts) {
        return parts.stream().map(Expression.Part::value).map(this::argument).toList();
    }

    /** A table function may take a query of any width. */
    private Value argument(Expression parsed) {
        if (!(parsed instanceof Expression.Subquery subquery)) {
            return expressions.value(parsed).unpacked();
        }
        QueryRows rows = expressions.subquery(subquery.query()).settled(typing).unpacked();
        return Value.of(rows.outputs().size() == 1 ? rows.onlyType() : SqlType.OPAQUE, "($1)", rows.sql(typing));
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
    private static Stream<Expression> separated(Expression parsed) {
        return parsed instanceof Call call && call.name().getLast().equals("unnest") && Calls.isPositional(call)
                ? call.values().stream().map(array -> Call.of("unnest", call.at(), List.of(array)))
                : Stream.of(parsed);
    }

    private Called call(Expression parsed, From.Alias alias) {
        if (!(parsed instanceof Call call)) {
            return new Called(expressions.value(parsed));
        }
        if (TO_RECORDS.contains(call.name().getLast())) {
            return records(call, alias);
        }
        requireNoTypes(alias);
        return expressions.calls().call(call);
    }

    private static void requireNoTypes(From.Alias alias) {
        if (!alias.types().isEmpty()) {
            throw SqlState.SYNTAX_ERROR.error(
                    "a column definition list is only allowed for functions returning \"record\"");
        }
    }

    /** The column list says which keys to take from each object, and as which types. */
    private Called records(Call call, From.Alias alias) {
        if (alias.types().size() != alias.columns().size()
                || alias.types().isEmpty()
                || call.arguments().size() != 1) {
            throw SqlState.SYNTAX_ERROR.error(
                    "a column definition list is required for functions returning \"record\"");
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
                    .orElseThrow(
                            () -> context.undefined(SqlState.UNDEFINED_OBJECT, "type", parsed.name(), parsed.at()));
            String column = alias.columns().get(i);
            fields.add(new Output(column, typing.column(object, new SqlType.Field(column, type))));
        }
        Value record = Names.record(fields);
        if (!several) {
            return new Called(record);
        }
        Value objects = typing.call(json.name() + "_array_elements", List.of(document));
        return new Called(
                Value.of(record.type(), "list_transform($1, lambda _object: $2)", objects, record), true, null);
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

    private static Sql zipped(List<Called> results) {
        Sql lists = Sql.list(results, result -> result.returnsSet() ? result.value() : Sql.of("[$1]", result.value()));
        return results.size() == 1 ? lists : Sql.of("list_zip($1)", lists);
    }
}
