package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.query.RangeVariable.Knowledge;
import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.remedy.FloatFilters;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Parsing;
import io.lakegate.worker.sql.syntax.Span;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The items of one FROM clause. */
public final class FromClauses {
    /** A translated item: its ranges, and the columns that a star gives. */
    public record Item(Sql sql, List<RangeVariable> ranges, List<Output> columns, Expansions.@Nullable Rows expansion) {
        public Item(Sql sql, List<RangeVariable> ranges, List<Output> columns) {
            this(sql, ranges, columns, null);
        }

        static Item of(Sql sql, RangeVariable range) {
            return new Item(sql, List.of(range), range.columns());
        }
    }

    private final Context context;
    private final Typing typing;
    private final Scope outer;
    private final Scope scope;
    private final RowLocks locks;
    private int unnamed;
    private int rowKeys;
    private boolean expands;

    /** The items that are queries, each with a form into which no filter is pushed. */
    private final IdentityHashMap<Sql, Sql> closed = new IdentityHashMap<>(4);

    private final IdentityHashMap<RangeVariable, Barrier> barriers = new IdentityHashMap<>(2);

    /** The items' names go into {@code scope}. Only lateral items see it; the others see {@code outer}. */
    public FromClauses(Context context, Scope outer, Scope scope) {
        this(context, outer, scope, RowLocks.none(context));
    }

    FromClauses(Context context, Scope outer, Scope scope, RowLocks locks) {
        this.locks = locks;
        this.context = context;
        this.outer = outer;
        this.scope = scope;
        typing = context.typing();
    }

    public List<Sql> addAll(List<From> items) {
        List<Sql> translated = new ArrayList<>();
        Item previous = null;
        for (From parsed : items) {
            Correlations.RowKey key = rowKey();
            Item item = forEachRow(item(parsed, scope), scope, key);
            Item both = translated.size() == 1 && previous != null
                    ? expanded(previous, item, false).orElse(null)
                    : null;
            if (both != null) {
                RangeVariable function = both.ranges().getLast();
                scope.add(List.of(function), function.columns());
                translated.set(0, both.sql());
                previous = both;
                continue;
            }
            previous = item;
            scope.add(item.ranges(), item.columns());
            translated.addAll(key.item());
            translated.add(item.sql());
        }
        return translated;
    }

    /** Lets the query's WHERE skip files behind each {@link Barrier}, as far as that is safe. */
    public void admit(@Nullable Expression where) {
        barriers.forEach((range, barrier) -> barrier.admit(context, scope, range, where));
    }

    /** Allows {@link Expansions}, for a query that does not need its tables' row ids. */
    void allowExpansions() {
        expands = true;
    }

    private Optional<Item> expanded(Item left, Item right, boolean keepsLeft) {
        return expands
                ? Expansions.of(context, outer, left, right, keepsLeft).map(both -> closable(both, false))
                : Optional.empty();
    }

    /** The same items, for a volatile filter. */
    Sql closedToFilters(Sql items) {
        return items instanceof Sql.Sequence && !closed.containsKey(items)
                ? Sql.join("", items.parts(), this::closedToFilters)
                : closed.getOrDefault(items, items);
    }

    private Item closable(Item item, boolean lateral) {
        Sql query = Barriers.againstFilters(Sql.of("SELECT * FROM $1", item.sql()));
        closed.put(item.sql(), Sql.of("$1($2) AS $3", Sql.of(lateral ? "LATERAL " : ""), query, nameOf(item)));
        return item;
    }

    private static Sql nameOf(Item item) {
        return Sql.name(item.ranges().getFirst().name());
    }

    Correlations.RowKey rowKey() {
        return new Correlations.RowKey("@row" + rowKeys++);
    }

    /** A lateral item is a subquery, as in {@link Correlations#forEachRow}. The key must come before it. */
    private static Item forEachRow(Item item, Scope before, Correlations.RowKey key) {
        boolean varies = item.ranges().size() == 1 && Barriers.varies(item.sql());
        return varies && Correlations.reads(item.sql(), before.ranges())
                ? filtered(item, Sql.of("$1 IS NOT NULL", key.column()))
                : item;
    }

    private static Item filtered(Item item, Sql test) {
        Sql sql = Sql.of("LATERAL (SELECT * FROM $1 WHERE $2) AS $3", item.sql(), test, nameOf(item));
        return new Item(sql, item.ranges(), item.columns());
    }

    /** The range for a query's rows. DuckDB is asked for the columns of one that has a star left in it. */
    public static RangeVariable rangeOf(
            Context context, Scope scope, String name, List<String> aliases, QueryRows rows) {
        return rows.isOpen()
                ? described(context, scope, name, aliases, Sql.of("($1)", rows.sql(context.typing())))
                : RangeVariable.of(name, renamed(name, rows.fields(), aliases));
    }

    /** For a construct that needs to know the columns of a query that DuckDB could not describe. */
    public static SqlException unknownColumns(Context context, Scope scope, Sql query, String construct) {
        // If the query is at fault, this gives the better error.
        context.texts(context.withNulls(scope.standalone(Sql.of("SELECT '' FROM ($1) LIMIT 0", query))));
        return SqlState.FEATURE_NOT_SUPPORTED
                .error(construct + " needs a source whose columns are known before it runs")
                .withHint(Parsing.OTHER_DIALECT);
    }

    static RangeVariable described(Context context, Scope scope, String name, List<String> aliases, Sql item) {
        return context.describe(scope.standalone(Sql.of("SELECT * FROM $1", item)))
                .map(fields -> RangeVariable.of(name, renamed(name, fields, aliases), Knowledge.DESCRIBED))
                .orElseGet(() -> unknown(name, List.of(), aliases));
    }

    /** A range of which only DuckDB knows all the columns, so that any number of aliases may fit. */
    static RangeVariable unknown(String name, List<SqlType.Field> known, List<String> aliases) {
        List<SqlType.Field> columns = new ArrayList<>(known);
        while (columns.size() < aliases.size()) {
            columns.add(new SqlType.Field("", SqlType.OPAQUE));
        }
        return RangeVariable.of(name, renamed(name, columns, aliases), Knowledge.NONE);
    }

    static List<SqlType.Field> renamed(String range, List<SqlType.Field> fields, List<String> aliases) {
        if (aliases.size() > fields.size()) {
            throw SqlState.INVALID_COLUMN_REFERENCE.error(
                    "table \"%s\" has %d columns available but %d columns specified",
                    range, fields.size(), aliases.size());
        }
        List<SqlType.Field> renamed = new ArrayList<>(fields);
        for (int i = 0; i < aliases.size(); i++) {
            SqlType.Field field = fields.get(i);
            renamed.set(i, new SqlType.Field(aliases.get(i), field.type(), field.origin()));
        }
        return renamed;
    }

    private Item item(From parsed, Scope lateral) {
        typing.findings().note(Analysis.Trait.SCANS);
        return switch (parsed) {
            case From.Table table -> context.at(table.at(), () -> locks.isEmpty() ? table(table, true) : locked(table));
            case From.Derived derived -> {
                RowLocks inner = locks.inside(derived.alias().name(), context, derived.query());
                QueryRows rows =
                        new Queries(context, derived.lateral() ? lateral : outer).query(derived.query(), inner);
                yield derived(Queries.joinable(rows, derived.query()), derived.alias(), derived.lateral(), inner);
            }
            case From.Functions functions -> {
                if (!functions.calls().stream()
                        .allMatch(each -> each instanceof Expression.Call call
                                && Calls.builtInName(call).isPresent())) {
                    context.changes().noteRead();
                }
                Item item = new TableFunctions(context, lateral).item(functions);
                item.ranges().forEach(range -> locks.passOver(range.name(), "a function"));
                yield item;
            }
            case From.Join join -> context.at(join.at(), () -> join(join, lateral));
            case From.Named named -> {
                Item join = item(named.join(), lateral);
                List<Output> columns = join.columns();
                context.reads().useAll(columns);
                locks.passOver(named.alias().name(), "a join");
                RowLocks inner = locks.splitOff(join.ranges());
                QueryRows rows = new QueryRows(
                        columns,
                        values -> Sql.of(
                                "SELECT $1$2 FROM $3", QueryRows.selectList(columns, values), inner.ids(), join.sql()));
                boolean known = join.ranges().stream().noneMatch(range -> range.knowledge() == Knowledge.NONE);
                yield derived(
                        known ? rows : QueryRows.unknown(Sql.of("SELECT * FROM $1", join.sql())),
                        named.alias(),
                        false,
                        inner);
            }
            case From.File file -> {
                RangeVariable range = described(
                        context, outer, nameOf(file.alias()), file.alias().columns(), context.copy(file.span()));
                yield Item.of(Sql.concat(context.copy(file.span()), range.alias()), range);
            }
        };
    }

    private String nameOf(From.Alias alias) {
        return alias.name().isEmpty() ? "unnamed_subquery" + (unnamed++ == 0 ? "" : unnamed) : alias.name();
    }

    private Item locked(From.Table table) {
        Item item = table(table, true);
        if (table.name().size() == 1
                && outer.commonTable(table.name().getFirst()).isPresent()) {
            locks.passOver(table.rangeName(), "a WITH query");
            return item;
        }
        return typing.environment()
                .table(context.reads().resolve(table.name()))
                .map(relation -> locks.relation(table, relation, item))
                .orElse(item);
    }

    private Item derived(QueryRows rows, From.Alias alias, boolean lateral, RowLocks inner) {
        QueryRows settled = rows.passedOut(typing);
        RangeVariable range = rangeOf(context, outer, nameOf(alias), alias.columns(), settled);
        Sql sql = Sql.of(
                "$1($2)$3", Sql.of(lateral ? "LATERAL " : ""), settled.sql(typing), locks.takeOver(inner, range));
        return closable(Item.of(sql, range), lateral);
    }

    /** @param scanned false for a table that is only appended to */
    public Item table(From.Table table, boolean scanned) {
        String name = table.rangeName();
        List<String> aliases = table.alias().columns();
        String first = table.name().getFirst();
        Scope.CommonTable common =
                table.name().size() == 1 ? outer.commonTable(first).orElse(null) : null;
        Environment.Relation buffered =
                typing.environment().buffered(table.name()).orElse(null);
        Sql source;
        Sql version = Sql.empty();
        RangeVariable range;
        boolean isQuery = common != null;
        if (table.version() != null && (common != null || buffered != null)) {
            throw SqlState.WRONG_OBJECT_TYPE.error("a WITH query has no snapshots");
        } else if (common != null) {
            source = commonTable(first, common);
            range = common.knowledge() == Knowledge.NONE
                    ? unknown(name, common.columns(), aliases)
                    : RangeVariable.of(name, renamed(name, common.columns(), aliases), common.knowledge());
        } else if (buffered != null) {
            source = buffered.sql();
            range = RangeVariable.of(name, renamed(name, buffered.columns(), aliases));
            // The rows are gone once the statement has run, so a savepoint could not have it run again.
            context.changes().share();
        } else {
            NamedRelation found = new NamedRelation(context, table, scanned, locks.covers(name));
            source = found.sql();
            version = found.version();
            range = found.range();
            isQuery = found.isQuery();
            found.relation().ifPresent(known -> scope.dependents().table(known, found.range()));
            found.barrier().ifPresent(barrier -> barriers.put(found.range(), barrier));
        }
        Sql alias = aliases.isEmpty() ? Sql.of(" AS $1", Sql.name(name)) : range.alias();
        Sql sql = Sql.concat(source, alias, version, sample(table.sample()));
        Item item = Item.of(new Sql.Located(table.at(), sql), range);
        return isQuery ? closable(item, false) : item;
    }

    private Sql commonTable(String name, Scope.CommonTable table) {
        Sql inline = table.inline();
        if (inline == null || scope.hidesNamesOf(name) || (table.recursive() && !scope.isSubqueryUnder(name))) {
            return Sql.name(name);
        }
        return Sql.of(
                "(FROM ($1)$2)", inline, RangeVariable.of(name, table.columns()).alias());
    }

    /** In TABLESAMPLE SYSTEM (10), PostgreSQL means a percentage and DuckDB a number of rows. */
    private Sql sample(Span span) {
        if (!span.isEmpty()) {
            typing.findings().note(Analysis.Trait.READS_OUTSIDE_SNAPSHOT);
        }
        List<Token> tokens = context.source().tokens().subList(span.from(), span.to());
        if (!context.isPlain(span)) {
            typing.clearance().unanalysed();
        }
        if (tokens.size() < 5
                || !tokens.get(4).is(")")
                || !tokens.get(1).isName()
                || tokens.get(1).is("reservoir")) {
            return context.clause(span);
        }
        int close = span.from() + 4;
        return Sql.of(
                "$1 PERCENT$2",
                context.clause(new Span(span.from(), close)),
                context.plainCopy(new Span(close, span.to())));
    }

    private Item join(From.Join join, Scope lateral) {
        Item left = item(join.left(), lateral);
        Scope before = new Scope(lateral).add(left.ranges(), left.columns());
        Correlations.RowKey key = rowKey();
        Item right = forEachRow(item(join.right(), before), before, key);
        boolean keepsLeft = join.kind().equals("LEFT");
        boolean always = join.kind().equals("CROSS")
                || ((join.kind().isEmpty() || keepsLeft)
                        && join.on() instanceof Expression.Literal literal
                        && literal.kind() == Expression.LiteralKind.BOOLEAN
                        && literal.value().equalsIgnoreCase("true"));
        Optional<Item> expanded =
                always && lateral.ranges().isEmpty() ? expanded(left, right, keepsLeft) : Optional.empty();
        if (expanded.isPresent()) {
            return expanded.get();
        }
        List<RangeVariable> ranges =
                Stream.concat(left.ranges().stream(), right.ranges().stream()).toList();
        List<Output> columns =
                Stream.concat(left.columns().stream(), right.columns().stream()).toList();
        Sql rightSql = join.right() instanceof From.Join ? Sql.of("($1)", right.sql()) : right.sql();
        // DuckDB would join on the hidden columns of system relations too.
        boolean spelledOut = join.natural() && ranges.stream().allMatch(range -> range.knowledge() == Knowledge.EXACT);
        boolean leftOnly = join.kind().endsWith("SEMI") || join.kind().endsWith("ANTI");
        Sql on = null;
        if (join.on() != null) {
            Scope both = new Scope(lateral).add(ranges, columns).withRowKey(key::column);
            on = new Expressions(context, both).test("ON", join.on());
        }
        Sql leftSql = Sql.concat(left.sql(), Sql.join("", key.item(), row -> Sql.of(" CROSS JOIN $1", row)));
        if (on != null && movesIntoLateral(join, on, left, right)) {
            Sql matching =
                    nullable(filtered(right, on).sql(), right, join.kind().equals("LEFT"));
            return new Item(Sql.of("$1 $2 JOIN $3 ON true", leftSql, Sql.word(join.kind()), matching), ranges, columns);
        }
        boolean full = join.kind().equals("FULL");
        Sql first = nullable(leftSql, left, full || join.kind().equals("RIGHT"));
        Sql second = nullable(rightSql, right, full || join.kind().endsWith("LEFT"));
        Sql natural = Sql.of(join.natural() && !spelledOut ? "NATURAL " : "");
        Sql joined = Sql.of("$1 $2$3 JOIN $4", first, natural, Sql.word(join.kind()), second);
        if (on != null) {
            Sql sql = Sql.of("$1 ON $2", joined, on);
            return leftOnly ? new Item(sql, left.ranges(), left.columns()) : new Item(sql, ranges, columns);
        }
        List<String> shared = new ArrayList<>(join.natural() ? Output.names(left.columns()) : join.using());
        if (join.natural()) {
            shared.retainAll(Output.names(right.columns()));
        }
        if (spelledOut) {
            context.reads().natural(join, shared);
        }
        Sql using = shared.isEmpty() || (join.natural() && !spelledOut)
                ? Sql.of(spelledOut ? " ON true" : "")
                : using(shared, left, right, join.kind().startsWith("ASOF") ? ">=" : "=");
        if (leftOnly) {
            return new Item(Sql.concat(joined, using), left.ranges(), left.columns());
        }
        List<Output> merged = new ArrayList<>();
        Scope sides = new Scope(null).add(List.of(), columns);
        for (String name : shared) {
            Value value = merge(join.kind(), name, left, right);
            merged.add(new Output(name, value, sides.originOf(value)));
        }
        columns.stream().filter(column -> !shared.contains(column.name())).forEach(merged::add);
        return new Item(Sql.concat(joined, using), ranges, merged);
    }

    private Sql nullable(Sql sql, Item side, boolean mayLack) {
        if (!mayLack) {
            return sql;
        }
        locks.requireNoneIn(side.ranges());
        NullableSide nullable = new NullableSide(sql, side.ranges());
        scope.mayLack(nullable);
        return nullable.sql();
    }

    /** As the condition of a lateral join DuckDB takes no subquery, and for a left one only comparisons of its sides. */
    private static boolean movesIntoLateral(From.Join join, Sql on, Item left, Item right) {
        boolean isInner = join.kind().isEmpty();
        return (isInner || join.kind().equals("LEFT"))
                && right.ranges().size() == 1
                && Correlations.reads(right.sql(), left.ranges())
                && (isInner ? on.text().contains("SELECT ") : !on.text().equals("true"));
    }

    /** Where DuckDB's own equality would not do, the comparisons are written out. */
    private Sql using(List<String> names, Item left, Item right, String lastSymbol) {
        List<List<Value>> pairs = names.stream()
                .map(name -> List.of(side(left, name, "left"), side(right, name, "right")))
                .toList();
        pairs.forEach(pair -> pair.forEach(context.reads()::use));
        boolean known = Stream.concat(left.ranges().stream(), right.ranges().stream())
                .allMatch(range -> range.knowledge() != Knowledge.NONE);
        if (!known || pairs.stream().flatMap(List::stream).allMatch(this::comparesPlainly)) {
            return Sql.of(" USING ($1)", Sql.names(names));
        }
        int last = pairs.size() - 1;
        return Sql.of(
                " ON $1",
                Predicates.junction("AND", pairs.size(), i -> typing.call(i == last ? lastSymbol : "=", pairs.get(i))));
    }

    private boolean comparesPlainly(Value side) {
        boolean hasMovedPoint = side.type().scaleVaries() && side.type().scale() != SqlType.WIDE_SCALE;
        return !hasMovedPoint
                && !FloatFilters.isFloat(side.type())
                && !side.type().is(BaseType.BYTEA)
                && !typing.needsEqualityKey(side);
    }

    private Value merge(String kind, String name, Item left, Item right) {
        Value first = context.reads().use(side(left, name, "left"));
        Value second = context.reads().use(side(right, name, "right"));
        List<Value> sides = typing.unify(List.of(first, second), "JOIN/USING");
        return switch (kind) {
            case "RIGHT" -> sides.getLast();
            case "FULL" -> Value.of(sides.getFirst().type(), "coalesce($1)", Sql.list(sides));
            default -> sides.getFirst();
        };
    }

    private static Value side(Item item, String name, String which) {
        Scope own = new Scope(null).add(item.ranges(), item.columns());
        return own.column(name)
                .or(() -> Optional.of(Value.of(Sql.name(name), SqlType.OPAQUE)).filter(_ -> own.mayHaveOtherColumns()))
                .orElseThrow(() -> SqlState.UNDEFINED_COLUMN.error(
                        "column \"%s\" specified in USING clause does not exist in %s table", name, which));
    }
}
