package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * DuckDB's PIVOT and UNPIVOT, written as plain queries. Its own PIVOT takes only one aggregate for a column, and several
 * of PostgreSQL's, such as the average of integers, are made of more.
 */
final class Pivots {
    private static final int MAX_COLUMNS = 10_000;

    /** One combination of the keys' values: what its columns' names start with, and the tests that find its row. */
    private record Cell(List<String> labels, List<Value> tests) {
        Cell and(Cell other) {
            return new Cell(
                    Stream.concat(labels.stream(), other.labels.stream()).toList(),
                    Stream.concat(tests.stream(), other.tests.stream()).toList());
        }
    }

    private final Context context;
    private final Typing typing;
    private final Scope scope;
    private final Expressions expressions;
    private final Sql from;

    /** The select list of the inner query, whose columns are named by their positions. */
    private final List<Sql> inner = new ArrayList<>();

    Pivots(Context context, Scope outer, From source) {
        this.context = context;
        typing = context.typing();
        scope = new Scope(outer);
        from = new FromClauses(context, outer, scope).addAll(List.of(source)).getFirst();
        expressions = new Expressions(context, scope);
        if (!scope.knowsAllColumns()) {
            throw FromClauses.unknownColumns(context, scope, Sql.of("FROM $1", from), "PIVOT or UNPIVOT");
        }
        context.reads().useAll(scope.columns());
    }

    /** The inner query has a row for each group and cell. A cell with no row gets what the aggregate makes of no rows. */
    FromClauses.Item pivot(Query.Pivot pivot) {
        List<Query.Item> aggregates =
                pivot.aggregates().isEmpty() && !pivot.axes().isEmpty()
                        ? List.of(new Query.Item(Expression.Call.of("count", pivot.at(), List.of()), null))
                        : pivot.aggregates();
        List<Value> results =
                aggregates.stream().map(item -> value(item.value())).toList();
        List<Value> used = new ArrayList<>(results);
        List<Cell> cells = List.of(new Cell(List.of(), List.of(Value.of(Sql.of("true"), SqlType.BOOL))));
        for (Query.Axis axis : pivot.axes()) {
            List<Value> keys = axis.keys().stream().map(this::value).toList();
            used.addAll(keys);
            List<Cell> along = cells(axis, keys);
            if ((long) cells.size() * along.size() * results.size() > MAX_COLUMNS) {
                throw SqlState.PROGRAM_LIMIT_EXCEEDED.error("PIVOT would give more than %d columns", MAX_COLUMNS);
            }
            cells = cells.stream()
                    .flatMap(cell -> along.stream().map(cell::and))
                    .toList();
        }
        List<Output> groups = pivot.groupBy().isEmpty()
                ? unused(used)
                : pivot.groupBy().stream()
                        .map(key -> new Output(Names.of(key), value(key)))
                        .toList();
        List<Output> outputs = new ArrayList<>(passed(groups));
        List<Fragment> outerKeys = new ArrayList<>(outputs);
        List<Sql> innerKeys =
                IntStream.rangeClosed(1, inner.size()).mapToObj(Sql::number).toList();
        List<Sql> none = new ArrayList<>(List.of(Sql.of("count(*)")));
        List<Function<Sql, Value>> pickers =
                results.stream().map(result -> picker(result, none, outerKeys)).toList();
        for (Cell cell : cells) {
            for (int i = 0; i < results.size(); i++) {
                Stream<String> alias = Stream.ofNullable(aggregates.get(i).alias());
                String name = Stream.concat(cell.labels().stream(), alias).collect(Collectors.joining("_"));
                outputs.add(new Output(name, pickers.get(i).apply(Sql.join(" AND ", cell.tests()))));
            }
        }
        Sql empty = Sql.of("SELECT $1 FROM $2 WHERE false", Sql.list(none), from);
        Sql grouped = Sql.of("SELECT $1 FROM $2$3", Sql.list(inner), from, Sql.clause("GROUP BY", innerKeys));
        Sql kind = Sql.of(groups.isEmpty() ? "LEFT" : "INNER");
        Sql joined = Sql.of("($1) AS _none $2 JOIN ($3) AS _inner ON true", empty, kind, grouped);
        return item(outputs, Sql.concat(joined, Sql.clause("GROUP BY", outerKeys)));
    }

    /** Gives the aggregate's value in the cell that passes a test. */
    private Function<Sql, Value> picker(Value result, List<Sql> none, List<Fragment> outerKeys) {
        Value whole = result.hasOwnScale() ? result.packed() : result;
        Sql name = pass(whole.sql());
        none.add(inner.getLast());
        outerKeys.add(Sql.of("_none.$1", name));
        final String template = "CASE WHEN bool_or($1) THEN first(_inner.$2) FILTER (WHERE $1) ELSE _none.$2 END";
        return test -> Value.of(whole.type(), template, test, name);
    }

    private List<Cell> cells(Query.Axis axis, List<Value> parsed) {
        List<Value> keys = parsed.stream().map(this::passed).toList();
        if (!axis.listed().isEmpty()) {
            return axis.listed().stream().map(item -> listed(item, keys)).toList();
        }
        if (keys.size() > 1) {
            throw SqlState.SYNTAX_ERROR.error("a row of keys needs a list of its values");
        }
        Query query = axis.query();
        QueryRows rows = query == null
                ? new QueryRows(
                        List.of(new Output("key", parsed.getFirst())),
                        values -> Sql.of("SELECT DISTINCT $1 FROM $2 ORDER BY 1", Sql.list(values), from))
                : expressions.subquery(query).settled(typing);
        if (rows.outputs().size() != 1) {
            throw SqlState.SYNTAX_ERROR.error("subquery must return only one column");
        }
        context.reads().noteShapedByData();
        return texts(rows.sql(List.of(text(rows.values().getFirst())))).stream()
                .distinct()
                .map(label -> new Cell(List.of(label), List.of(matches(keys.getFirst(), Value.untyped(label)))))
                .toList();
    }

    /** DuckDB takes a bare name here for a string, and casts each constant to the key's type. */
    private Cell listed(Query.Item item, List<Value> keys) {
        List<Expression> fields = item.value() instanceof Expression.Row row ? row.fields() : List.of(item.value());
        if (fields.size() != keys.size()) {
            throw context.syntaxError(
                    "unequal number of entries in row expressions", item.value().at());
        }
        List<String> labels = new ArrayList<>();
        List<Value> tests = new ArrayList<>();
        for (Expression field : fields) {
            Optional<String> label = switch (field) {
                case Expression.Literal literal ->
                    Optional.of(literal.value()).filter(_ -> literal.kind() != Expression.LiteralKind.NULL);
                case Expression.Name name -> Optional.of(spelling(name));
                default ->
                    texts(Sql.of("SELECT $1", text(value(field)))).stream().findFirst();
            };
            labels.add(label.orElse("NULL"));
            Value value = label.map(Value::untyped).orElse(Value.NULL);
            tests.add(context.at(field.at(), () -> matches(keys.get(tests.size()), value)));
        }
        return new Cell(item.alias() == null ? labels : List.of(item.alias()), tests);
    }

    private String spelling(Expression.Name name) {
        return context.source().tokens().stream()
                .filter(token -> token.start() == name.at() && token.kind() == Token.Kind.WORD)
                .map(context.source()::textOf)
                .findFirst()
                .orElse(name.parts().getLast());
    }

    private Value matches(Value key, Value value) {
        return value.isNull() ? Value.test("($1 IS NULL)", key) : typing.call("=", List.of(key, value));
    }

    private Value text(Value value) {
        return typing.convert(value.withoutFormula(), SqlType.TEXT, Conversions.Context.EXPLICIT);
    }

    private List<String> texts(Sql query) {
        if (context.changes().isShared()) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error("a PIVOT beside a WITH clause that writes must list its values");
        }
        Sql whole = scope.standalone(Sql.of(
                "SELECT v FROM ($1) AS _values(v) WHERE v IS NOT NULL LIMIT $2", query, Sql.number(MAX_COLUMNS + 1)));
        return context.texts(whole.withParameters(_ -> {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("a PIVOT with parameters must list its values")
                    .withHint("Write ON key IN (value, ...).");
        }));
    }

    FromClauses.Item unpivot(Query.Unpivot unpivot) {
        List<Sql> labels = new ArrayList<>();
        List<List<Value>> entries = new ArrayList<>();
        int width = unpivot.values().size();
        for (Query.Item item : unpivot.on()) {
            for (List<Value> entry : entries(item.value())) {
                if (entry.size() != width) {
                    int at = item.value().at();
                    throw context.syntaxError("each entry of UNPIVOT must have %d values".formatted(width), at);
                }
                String label = entry.stream()
                        .flatMap(value -> scope.columns().stream().filter(column -> reads(value, column)))
                        .map(Output::name)
                        .collect(Collectors.joining("_"));
                labels.add(Sql.literal(item.alias() == null ? label : item.alias()));
                entries.add(entry);
            }
        }
        List<Output> outputs = new ArrayList<>(
                passed(unused(entries.stream().flatMap(List::stream).toList())));
        outputs.add(new Output(unpivot.name(), passed(Value.of(SqlType.TEXT, "unnest([$1])", Sql.list(labels)))));
        List<Sql> present = new ArrayList<>(List.of(Sql.of("true")));
        for (int i = 0; i < width; i++) {
            int column = i;
            List<Value> alike = typing.unify(
                    entries.stream().map(entry -> entry.get(column)).toList(), "UNPIVOT");
            Value value = passed(Value.of(alike.getFirst().type(), "unnest([$1])", Sql.list(alike)));
            outputs.add(new Output(unpivot.values().get(i), value));
            if (!unpivot.keepsNulls()) {
                present.add(Sql.of("$1 IS NOT NULL", value));
            }
        }
        Sql kept = Sql.join(" AND ", present);
        return item(outputs, Sql.of("(SELECT $1 FROM $2) AS _inner WHERE $3", Sql.list(inner), from, kept));
    }

    private List<List<Value>> entries(Expression parsed) {
        if (parsed instanceof Expression.Row row) {
            return List.of(
                    row.fields().stream().map(Pivots::column).map(this::value).toList());
        }
        List<Query.Item> item = List.of(new Query.Item(column(parsed), null));
        return new SelectList(context, expressions, item)
                .outputs().stream().map(output -> List.of(output.value())).toList();
    }

    /** DuckDB takes a string here for a column's name. */
    private static Expression column(Expression parsed) {
        return parsed instanceof Expression.Literal literal && literal.kind() == Expression.LiteralKind.STRING
                ? new Expression.Name(List.of(literal.value()), literal.at())
                : parsed;
    }

    private Value value(Expression parsed) {
        return typing.settled(expressions.value(parsed));
    }

    private List<Output> unused(List<Value> values) {
        return scope.columns().stream()
                .filter(column -> values.stream().noneMatch(value -> reads(value, column)))
                .toList();
    }

    private static boolean reads(Value value, Output column) {
        return value.sql().text().contains(column.sql().text());
    }

    private List<Output> passed(List<Output> columns) {
        return columns.stream()
                .map(column -> new Output(column.name(), passed(column.value())))
                .toList();
    }

    /** Adds the value to the inner query, and gives it as the outer one sees it. */
    private Value passed(Value value) {
        return Value.of(value.type(), "_inner.$1", pass(value.sql()));
    }

    private Sql pass(Sql value) {
        Sql name = Sql.name("@" + inner.size());
        inner.add(Sql.of("$1 AS $2", value, name));
        return name;
    }

    /** As in DuckDB, a name that is taken in any letter case gets a number. */
    private static FromClauses.Item item(List<Output> outputs, Sql from) {
        Set<String> taken = new HashSet<>();
        List<Output> named = new ArrayList<>();
        for (Output output : outputs) {
            String base = output.name().isEmpty() ? "?column?" : output.name();
            String name = base;
            for (int number = 1; !taken.add(Lexer.fold(name)); number++) {
                name = base + "_" + number;
            }
            named.add(new Output(name, output.value()));
        }
        return FromClauses.Item.of(from, new RangeVariable("_rows", named, List.of(), RangeVariable.Knowledge.EXACT));
    }
}
