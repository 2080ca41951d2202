package io.lakegate.it.generated;

import static io.lakegate.it.generated.ValueKind.ARRAY;
import static io.lakegate.it.generated.ValueKind.BOOL;
import static io.lakegate.it.generated.ValueKind.BYTES;
import static io.lakegate.it.generated.ValueKind.INT;
import static io.lakegate.it.generated.ValueKind.TEXT;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes tables, and queries over them that have one right answer, but for the order of their rows. Wherever a query
 * picks rows by their order, its keys go on until only rows that are alike can tie.
 */
final class QueryGenerator {
    static final List<String> TABLES = List.of("p", "q", "r");

    private static final Pattern HOLE = Pattern.compile("<([a-zA-Z][a-zA-Z ]*)>");
    private static final List<String> COMPARISONS = List.of("=", "<>", "<", "<=", ">", ">=");
    private static final List<String> DIRECTIONS = List.of("", "", " DESC", " NULLS FIRST", " DESC NULLS LAST");

    /** A local one, such as an aggregate, cannot be used in a subquery. */
    private record Column(Phrase sql, ValueKind kind, boolean local) {}

    /** An item of FROM. Two of its rows with the same identity are alike. */
    private record Source(Phrase sql, List<Column> columns, List<Phrase> identity) {}

    private record CommonTable(String name, List<ValueKind> kinds) {}

    /** What an expression can see, and how many more levels of queries it may have. */
    private record Scope(List<Column> own, List<Column> outer, List<CommonTable> tables, int depth) {
        Scope with(List<Column> columns) {
            return new Scope(columns, outer, tables, depth);
        }

        Scope inner() {
            List<Column> visible = own.stream().filter(column -> !column.local).toList();
            return new Scope(List.of(), both(visible, outer), tables, depth - 1);
        }

        Scope flat() {
            return new Scope(own, outer, tables, 0);
        }
    }

    private final RandomGenerator random;
    private int names;

    QueryGenerator(RandomGenerator random) {
        this.random = random;
    }

    static String definition(String table) {
        return Stream.of(ValueKind.values())
                .flatMap(kind -> kind.columns.stream())
                .collect(joining(", ", "CREATE TABLE %s (id int, ".formatted(table), ")"));
    }

    /** Each INSERT makes a file, in which a column may have one value or none. */
    List<String> writes() {
        List<String> writes = new ArrayList<>();
        for (String table : TABLES) {
            for (int file = 0, files = 1 + random.nextInt(3); file < files; file++) {
                List<String> rows = new ArrayList<>(IntStream.range(10 * file, 10 * file + 1 + random.nextInt(5))
                        .mapToObj(Integer::toString)
                        .toList());
                for (ValueKind kind : ValueKind.values()) {
                    for (int i = 0; i < kind.columns.size(); i++) {
                        int nulls = pick(List.of(0, 0, 30, 30, 60, 100));
                        List<String> values = chance(20) ? List.of(pick(kind.values)) : kind.values;
                        rows.replaceAll(row -> row + (chance(nulls) ? ", NULL" : ", '" + pick(values) + "'"));
                    }
                }
                writes.add("INSERT INTO %s VALUES (%s)".formatted(table, String.join("), (", rows)));
            }
            if (chance(30)) {
                writes.add("DELETE FROM %s WHERE id %% 3 = %d".formatted(table, random.nextInt(3)));
            }
        }
        return writes;
    }

    /** A query, or a write and then a query that shows what it did. */
    Phrase statement() {
        names = 0;
        Scope scope = new Scope(List.of(), List.of(), List.of(), 1 + random.nextInt(2));
        if (chance(92)) {
            return query(kinds(), scope);
        }
        String table = pick(TABLES);
        Source target = table(table);
        Scope row = scope.with(target.columns);
        Phrase write = chance(50)
                ? Phrase.of("DELETE FROM ", target.sql)
                : Phrase.of("UPDATE ", target.sql, " SET b = ", expression(INT, row, 2));
        return Phrase.of("BEGIN; ", write, " WHERE ", condition(row), "; SELECT id, b FROM ", table);
    }

    private Phrase query(List<ValueKind> kinds, Scope scope) {
        int form = scope.depth > 0 ? random.nextInt(100) : 100;
        Phrase query = form < 12 ? setOperation(kinds, scope) : form < 22 ? with(kinds, scope) : select(kinds, scope);
        List<String> columns =
                kinds.stream().map(kind -> columnName(kind.columns.getFirst())).toList();
        return query.or(Phrase.of("SELECT ", Phrase.list(columns), " FROM p"))
                .or(Phrase.of(
                        "SELECT ",
                        Phrase.list(kinds.stream().map(ValueKind::nothing).toList())));
    }

    private Phrase setOperation(List<ValueKind> kinds, Scope scope) {
        Phrase left = query(kinds, scope.inner());
        // Branches that are alike have a plan in common.
        Phrase right = chance(15) ? left : query(kinds, scope.inner());
        String operator = pick(List.of("UNION", "UNION", "INTERSECT", "EXCEPT")) + pick(List.of("", " ALL"));
        return Phrase.of("(", left, ") ", operator, " (", right, ")", chance(20) ? top(kinds) : "")
                .or(left)
                .or(right);
    }

    private Phrase with(List<ValueKind> kinds, Scope scope) {
        boolean recursive = chance(20);
        CommonTable table = new CommonTable("w" + ++names, recursive ? List.of(INT, kind()) : kinds());
        Phrase body = recursive ? recursion(table, scope.inner()) : query(table.kinds, scope.inner());
        Phrase main = select(kinds, new Scope(scope.own, scope.outer, both(scope.tables, List.of(table)), scope.depth));
        String hint = recursive ? "" : pick(List.of("", "", "MATERIALIZED ", "NOT MATERIALIZED "));
        String head = "WITH %s%s%s AS %s("
                .formatted(recursive ? "RECURSIVE " : "", table.name, columnList(table.kinds), hint);
        return Phrase.of(head, body, ") ", main).or(main);
    }

    private Phrase recursion(CommonTable table, Scope scope) {
        ValueKind kind = table.kinds.getLast();
        Source first = table(pick(TABLES));
        Source step = join(named(Phrase.of(table.name), table.kinds), table(pick(TABLES)), "JOIN", scope.flat());
        Phrase round = step.identity.getFirst();
        return Phrase.of(
                Phrase.of("SELECT 1, (", expression(kind, scope.with(first.columns), 1), ")::", kind.type),
                Phrase.of(" FROM ", first.sql, pick(List.of(" UNION ", " UNION ALL "))),
                Phrase.of(
                        "SELECT ",
                        round,
                        " + 1, (",
                        expression(kind, scope.with(step.columns).flat(), 1)),
                Phrase.of(")::", kind.type, " FROM ", step.sql, " WHERE ", round, " < 3"));
    }

    private Phrase select(List<ValueKind> kinds, Scope outer) {
        Source from = from(outer, pick(List.of(0, 0, 0, 1, 1, 2)));
        Scope scope = outer.with(from.columns);
        Phrase where = chance(60) ? Phrase.optional(" WHERE ", condition(scope)) : Phrase.NOTHING;
        Phrase grouping = Phrase.NOTHING;
        List<Phrase> identity = from.identity;
        if (chance(30)) {
            List<Column> keys = several(0, chance(25) ? 0 : 3, () -> groupKey(outer.with(from.columns)));
            List<Column> results = new ArrayList<>(keys);
            for (ValueKind kind : both(kinds, List.of(INT))) {
                results.add(new Column(aggregate(kind, scope, ""), kind, true));
            }
            List<Phrase> keySql = keys.stream().map(Column::sql).toList();
            if (!keys.isEmpty()) {
                results.add(new Column(Phrase.of("grouping(", Phrase.list(keySql), ")"), INT, true));
            }
            scope = outer.with(results);
            grouping = Phrase.of(groupBy(keySql), chance(30) ? Phrase.optional(" HAVING ", condition(scope)) : "");
            identity = results.stream().map(Column::sql).toList();
        }
        List<Phrase> outputs = outputs(kinds, scope, identity);
        Object distinct = chance(12) ? Phrase.optional("DISTINCT ") : "";
        Object order = chance(20) ? top(kinds) : "";
        if (chance(8)) {
            distinct = "DISTINCT ON (1) ";
            order = orderByAll(kinds);
        }
        return Phrase.of("SELECT ", distinct, Phrase.list(outputs), " FROM ", from.sql, where, grouping, order);
    }

    private List<Phrase> outputs(List<ValueKind> kinds, Scope scope, List<Phrase> identity) {
        boolean windows = chance(25);
        // Two windows could each number rows that are alike in another way, so only one may tell them apart.
        int numbered = random.nextInt(kinds.size());
        List<Phrase> outputs = new ArrayList<>();
        for (ValueKind kind : kinds) {
            if (windows && chance(70)) {
                outputs.add(window(kind, scope, outputs.size() == numbered ? identity : List.of()));
            } else if ((kind == INT || kind == TEXT) && chance(8)) {
                outputs.add(setFunction(kind, scope).or(kind.nothing()));
            } else {
                outputs.add(expression(kind, scope, random.nextInt(3)));
            }
        }
        return outputs;
    }

    private Column groupKey(Scope scope) {
        Column column = pick(scope.own);
        if (chance(75)) {
            return column;
        }
        Phrase other = expression(column.kind, new Scope(scope.own, List.of(), List.of(), 0), 1);
        return new Column(Phrase.of("coalesce(", column.sql, ", ", other, ")").or(column.sql), column.kind, true);
    }

    private Phrase groupBy(List<Phrase> keys) {
        if (keys.isEmpty()) {
            return Phrase.of(chance(50) ? " GROUP BY ()" : "");
        }
        Phrase all = Phrase.list(keys);
        Phrase sets = switch (random.nextInt(8)) {
            case 0 -> Phrase.of("ROLLUP (", all, ")");
            case 1 -> Phrase.of("CUBE (", all, ")");
            case 2 -> Phrase.of("GROUPING SETS ((", all, "), (", pick(keys), ")", pick(List.of("", ", ()")), ")");
            case 3 -> Phrase.of(pick(keys), ", ROLLUP (", all, ")");
            default -> all;
        };
        return Phrase.of(" GROUP BY ", sets.or(all));
    }

    /** An aggregate, or with an OVER clause a window function. */
    private Phrase aggregate(ValueKind kind, Scope scope, Object over) {
        boolean plain = over.equals("");
        // Of outer columns alone, an aggregate would belong to the outer query.
        Scope own = new Scope(scope.own, chance(15) ? scope.outer : List.of(), scope.tables, chance(15) ? 1 : 0);
        List<String> forms = both(kind.aggregates, kind == BOOL ? List.of() : List.of("min(<T>)", "max(<T>)")).stream()
                .filter(form -> plain || !form.contains("DISTINCT"))
                .toList();
        // PostgreSQL has no min of a bytea.
        if (kind == BYTES) {
            return Phrase.of("decode(", aggregate(TEXT, scope, over), ", 'escape')");
        }
        Phrase call = fill(pick(forms), kind, own, 1);
        if (plain && (kind == TEXT || kind == ARRAY) && chance(60)) {
            Phrase value = kind == TEXT ? expression(TEXT, own, 1) : fill("(<int>)::int", INT, own, 1);
            String function = (kind == TEXT ? "string_agg(" : "array_agg(") + pick(List.of("", "DISTINCT "));
            call = Phrase.of(function, value, kind == TEXT ? ", ','" : "", " ORDER BY ", value, pick(DIRECTIONS), ")");
        } else if (plain && chance(8)) {
            String function = pick(List.of("percentile_disc(0.5)", "percentile_disc(0)", "percentile_disc(1)"));
            Phrase value = expression(kind, own, 1);
            call = Phrase.of(function, " WITHIN GROUP (ORDER BY ", value, pick(DIRECTIONS), ")");
        }
        Object filter = chance(20) ? Phrase.optional(" FILTER (WHERE ", expression(BOOL, own, 1), ")") : "";
        return Phrase.of(call, filter, over).or(kind.nothing());
    }

    /** Without an identity to break ties, it gives the same value to rows that tie. */
    private Phrase window(ValueKind kind, Scope outer, List<Phrase> identity) {
        Scope scope = chance(90) ? outer.flat() : outer;
        List<Phrase> partition = several(0, 2, () -> expression(kind(), scope, random.nextInt(2)));
        List<Phrase> order =
                several(0, 2, () -> Phrase.of(expression(kind(), scope, random.nextInt(2)), pick(DIRECTIONS)));
        boolean byRow = !identity.isEmpty() && chance(60);
        String unit = byRow ? "ROWS" : order.isEmpty() ? "" : pick(List.of("", "GROUPS", "RANGE"));
        if (unit.equals("RANGE")) {
            order = List.of(Phrase.of(expression(INT, scope, 1), pick(DIRECTIONS)));
        }
        Phrase over = Phrase.of(
                " OVER (",
                partition.isEmpty() ? "" : Phrase.optional("PARTITION BY ", Phrase.list(partition)),
                order.isEmpty() && !byRow ? "" : " ORDER BY ",
                Phrase.list(byRow ? both(order, identity) : order),
                unit.isEmpty() || chance(30) ? "" : Phrase.optional(" ", unit, frame()),
                ")");
        if (kind == INT && chance(50)) {
            List<String> ranks = byRow ? List.of("row_number()", "ntile(3)") : List.of("rank()", "dense_rank()");
            return Phrase.of(pick(ranks), over).or(kind.nothing());
        }
        List<String> picks = List.of(
                "lag(<T>)",
                "lead(<T>, 2)",
                "lag(<T>, -1, <T>)",
                "first_value(<T>)",
                "last_value(<T>)",
                "nth_value(<T>, 2)");
        // PostgreSQL's first_value and its kind contradict its own array_agg if a frame that lacks the current row
        // excludes that row's ties. one-meaning.sql compares those with the aggregate.
        boolean misleads = over.toString().matches("(?s).*(BETWEEN 1 FOLLOWING .*|PRECEDING )EXCLUDE TIES\\)");
        return byRow && chance(60) && !misleads
                ? Phrase.of(fill(pick(picks), kind, scope, 1), over).or(kind.nothing())
                : aggregate(kind, scope, over);
    }

    private Phrase frame() {
        List<String> bounds = List.of(
                "UNBOUNDED PRECEDING",
                "2 PRECEDING",
                "1 PRECEDING",
                "CURRENT ROW",
                "1 FOLLOWING",
                "UNBOUNDED FOLLOWING");
        int start = random.nextInt(bounds.size() - 1);
        // From 1 PRECEDING to 2 PRECEDING is allowed, and empty.
        String end = bounds.get(random.nextInt(start <= 2 ? 1 : start, bounds.size()));
        Object exclusion =
                chance(25) ? Phrase.optional(" EXCLUDE ", pick(List.of("CURRENT ROW", "GROUP", "TIES"))) : "";
        return Phrase.of(" BETWEEN ", bounds.get(start), " AND ", end, exclusion);
    }

    private Phrase setFunction(ValueKind kind, Scope scope) {
        List<String> forms = kind == TEXT
                ? List.of("unnest(ARRAY[<text>, <text>])", "regexp_split_to_table(<text>, 'b')")
                : List.of("unnest(<array>)", "generate_series(1, <int> % 4)", "generate_subscripts(<array>, 1)");
        return fill(pick(forms), kind, scope.flat(), 1);
    }

    private Phrase top(List<ValueKind> kinds) {
        String offset = chance(30) ? " OFFSET " + random.nextInt(3) : "";
        return chance(15)
                ? Phrase.optional(" ORDER BY 1", pick(DIRECTIONS), " FETCH FIRST 2 ROWS WITH TIES")
                : Phrase.optional(orderByAll(kinds), " LIMIT ", random.nextInt(5), offset);
    }

    private String orderByAll(List<ValueKind> kinds) {
        return IntStream.rangeClosed(1, kinds.size())
                .mapToObj(position -> position + pick(DIRECTIONS))
                .collect(joining(", ", " ORDER BY ", ""));
    }

    private Source from(Scope scope, int joins) {
        if (joins == 0) {
            return item(scope);
        }
        Source left = from(scope, joins - 1);
        if (chance(25)) {
            Source right = chance(50) ? functionItem(scope.with(left.columns)) : derived(scope.with(left.columns));
            Source lateral = new Source(Phrase.of("LATERAL ", right.sql), right.columns, right.identity);
            return join(left, lateral, pick(List.of("JOIN", "LEFT JOIN", "CROSS JOIN")), scope);
        }
        Source right = item(scope);
        if (chance(10)) {
            Source pair = join(right, item(scope), pick(List.of("JOIN", "LEFT JOIN")), scope);
            right = new Source(Phrase.of("(", pair.sql, ")"), pair.columns, pair.identity);
        }
        String kind = pick(List.of("JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "CROSS JOIN"));
        return join(left, right, kind, scope);
    }

    private Source join(Source left, Source right, String kind, Scope scope) {
        List<Column> columns = both(left.columns, right.columns);
        Column key = pick(right.columns);
        Phrase other = leaf(key.kind, new Scope(left.columns, List.of(), List.of(), 0));
        // PostgreSQL needs an equality for a full join.
        String operator = kind.equals("FULL JOIN") || chance(65)
                ? "="
                : pick(both(COMPARISONS, List.of("IS NOT DISTINCT FROM", "IS DISTINCT FROM")));
        Scope sides = chance(85) ? scope.with(columns).flat() : scope.with(columns);
        Phrase on = Phrase.of(other, " ", operator, " ", key.sql);
        if (chance(40)) {
            Phrase more = condition(sides);
            on = Phrase.of(on, chance(80) ? " AND " : " OR ", more).or(on).or(more);
        }
        Object clause = kind.equals("CROSS JOIN") ? "" : Phrase.of(" ON ", on.or(Phrase.of("true")));
        if (chance(15) && !kind.equals("CROSS JOIN") && (left.sql + " " + right.sql).matches("[pqr] \\w+ [pqr] \\w+")) {
            clause = " USING (%s)".formatted(columnName(pick(key.kind.columns)));
        }
        Phrase sql = Phrase.of(left.sql, " ", kind, " ", right.sql, clause);
        return new Source(sql.or(left.sql).or(right.sql), columns, both(left.identity, right.identity));
    }

    private Source item(Scope scope) {
        if (!scope.tables.isEmpty() && chance(55)) {
            CommonTable table = pick(scope.tables);
            return named(Phrase.of(table.name), table.kinds);
        }
        return scope.depth > 0 && chance(35) ? derived(scope) : table(pick(TABLES));
    }

    private Source table(String table) {
        String alias = "t" + ++names;
        Phrase id = Phrase.of(alias + ".id");
        List<Column> columns = new ArrayList<>(List.of(new Column(id, INT, false)));
        for (ValueKind kind : ValueKind.values()) {
            kind.columns.forEach(
                    column -> columns.add(new Column(Phrase.of(alias + "." + columnName(column)), kind, false)));
        }
        return new Source(Phrase.of(table + " " + alias), columns, List.of(id));
    }

    private Source derived(Scope scope) {
        List<ValueKind> kinds = kinds();
        Scope inner = scope.inner();
        Phrase rows = chance(90)
                ? query(kinds, inner)
                : Phrase.of("VALUES ", Phrase.list(several(1, 3, () -> row(kinds, inner))));
        return named(Phrase.of("(", rows, ")"), kinds);
    }

    private Phrase row(List<ValueKind> kinds, Scope scope) {
        return Phrase.of(
                "(", Phrase.list(kinds.stream().map(kind -> leaf(kind, scope)).toList()), ")");
    }

    private Source functionItem(Scope scope) {
        ValueKind kind = chance(75) ? INT : TEXT;
        Phrase call = setFunction(kind, scope);
        return chance(30) ? named(Phrase.of(call, " WITH ORDINALITY"), List.of(kind, INT)) : named(call, List.of(kind));
    }

    private Source named(Phrase rows, List<ValueKind> kinds) {
        String alias = "t" + ++names;
        List<Column> columns = IntStream.range(0, kinds.size())
                .mapToObj(i -> new Column(Phrase.of(alias + ".x" + i), kinds.get(i), false))
                .toList();
        return new Source(
                Phrase.of(rows, " " + alias + columnList(kinds)),
                columns,
                columns.stream().map(Column::sql).toList());
    }

    private static String columnList(List<ValueKind> kinds) {
        return IntStream.range(0, kinds.size()).mapToObj(i -> "x" + i).collect(joining(", ", "(", ")"));
    }

    private static String columnName(String definition) {
        return definition.substring(0, definition.indexOf(' '));
    }

    /** Often a comparison of a column, with a constant or an outer column, since those are what a planner moves. */
    private Phrase condition(Scope scope) {
        if (chance(55)) {
            return fill(form(BOOL.forms, scope), BOOL, scope, 1 + random.nextInt(2))
                    .or(Phrase.of("true"));
        }
        Column column = pick(scope.own);
        Phrase test = Phrase.of(
                column.sql, " ", chance(40) ? "=" : pick(COMPARISONS), " ", leaf(column.kind, scope.with(List.of())));
        if (chance(70)) {
            return test;
        }
        Phrase more = condition(scope);
        return Phrase.of("(", test, chance(60) ? " AND " : " OR ", more, ")")
                .or(test)
                .or(more);
    }

    private Phrase expression(ValueKind kind, Scope scope, int size) {
        return size <= 0 || chance(25)
                ? leaf(kind, scope)
                : fill(
                                form(chance(kind == BOOL ? 15 : 50) ? ValueKind.COMMON_FORMS : kind.forms, scope),
                                kind,
                                scope,
                                size)
                        .or(kind.nothing())
                        .or(leaf(kind, scope));
    }

    private String form(List<String> forms, Scope scope) {
        return pick(forms.stream()
                .filter(form -> scope.depth > 0 || !form.contains("<row"))
                .toList());
    }

    private Phrase leaf(ValueKind kind, Scope scope) {
        List<Column> columns = (scope.own.isEmpty() || chance(20) ? both(scope.own, scope.outer) : scope.own)
                .stream().filter(column -> column.kind == kind).toList();
        if (!columns.isEmpty() && chance(80)) {
            return Phrase.of(pick(columns).sql).or(Phrase.of(kind.constant(kind.values.getFirst())));
        }
        return chance(12) ? kind.nothing() : Phrase.of(kind.constant(pick(kind.values)));
    }

    private Phrase fill(String form, ValueKind kind, Scope scope, int size) {
        Map<String, ValueKind> variables = Map.of("T", kind, "U", kindIn(scope), "V", kindIn(scope));
        List<Object> parts = new ArrayList<>();
        List<Phrase> alike = new ArrayList<>();
        Matcher hole = HOLE.matcher(form);
        int copied = 0;
        while (hole.find()) {
            parts.add(form.substring(copied, hole.start()));
            copied = hole.end();
            List<String> words = List.of(hole.group(1).split(" "));
            String word = words.getFirst();
            List<ValueKind> columns = words.stream().skip(1).map(variables::get).toList();
            switch (word) {
                case "op" -> parts.add(pick(COMPARISONS));
                case "rows" -> parts.add(query(columns, scope.inner()));
                case "row" -> parts.add(oneRow(columns, scope.inner()));
                default -> {
                    ValueKind wanted = variables.containsKey(word)
                            ? variables.get(word)
                            : ValueKind.valueOf(word.toUpperCase(Locale.ROOT));
                    Phrase operand = expression(wanted, scope, size - 1);
                    parts.add(operand);
                    if (wanted == kind) {
                        alike.add(operand);
                    }
                }
            }
        }
        parts.add(form.substring(copied));
        return alike.stream().reduce(Phrase.of(parts.toArray()), Phrase::or);
    }

    private Phrase oneRow(List<ValueKind> kinds, Scope outer) {
        Source from = from(outer, chance(20) ? 1 : 0);
        Scope scope = outer.with(from.columns);
        boolean aggregates = chance(60);
        List<Phrase> outputs = kinds.stream()
                .map(kind -> aggregates ? aggregate(kind, scope, "") : expression(kind, scope, 1))
                .toList();
        return Phrase.of(
                Phrase.of("SELECT ", Phrase.list(outputs)),
                Phrase.of(" FROM ", from.sql, Phrase.optional(" WHERE ", condition(scope))),
                aggregates && chance(80) ? "" : orderByAll(kinds) + " LIMIT 1");
    }

    private ValueKind kind() {
        return chance(40) ? INT : pick(List.of(ValueKind.values()));
    }

    private ValueKind kindIn(Scope scope) {
        return scope.own.isEmpty() ? kind() : pick(scope.own).kind;
    }

    private List<ValueKind> kinds() {
        return several(1, 3, this::kind);
    }

    private <T> List<T> several(int least, int most, Supplier<T> next) {
        return Stream.generate(next).limit(random.nextInt(least, most + 1)).toList();
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    private static <T> List<T> both(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
