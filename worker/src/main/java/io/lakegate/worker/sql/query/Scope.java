package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Column;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.query.RangeVariable.Knowledge;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The names that an expression can see: those of its own query, and then those of the queries round it. */
public final class Scope {

    /** @param inline its query, if that is to be written out wherever the table is read */
    record CommonTable(
            List<SqlType.Field> columns,
            Knowledge knowledge,
            @Nullable Sql inline,
            boolean recursive) {}

    private final @Nullable Scope outer;
    private final List<RangeVariable> ranges = new ArrayList<>();
    private final List<Output> columns = new ArrayList<>();
    private final Map<String, CommonTable> commonTables = new HashMap<>();
    private final List<Map.Entry<String, Sql>> definitions = new ArrayList<>();
    private final Set<String> groupKeys = new HashSet<>();
    private final Map<String, Value> groupedByKey = new HashMap<>();
    private final IdentityHashMap<RangeVariable, NullableSide> nullable = new IdentityHashMap<>(2);
    private final DependentColumns dependents = new DependentColumns();
    private Supplier<Optional<Sql>> rowKey = Optional::empty;
    private boolean aggregatesInSubquery;
    private boolean hasAggregates;

    public Scope(@Nullable Scope outer) {
        this.outer = outer;
    }

    /** That of an expression over one row. */
    public static Scope of(RangeVariable row) {
        return new Scope(null).add(List.of(row), row.columns());
    }

    public static Scope of(Relation table) {
        return of(RangeVariable.of(table.name(), table.fields()));
    }

    /** The columns are those that a star gives, which after a join with USING are not simply the ranges'. */
    public Scope add(List<RangeVariable> added, List<Output> visible) {
        for (RangeVariable range : added) {
            if (ranges.stream().anyMatch(other -> other.name().equals(range.name()))) {
                throw SqlState.DUPLICATE_ALIAS.error("table name \"%s\" specified more than once", range.name());
            }
            rangesOutward().forEach(other -> requireNoTwins(range, other));
            ranges.add(range);
        }
        columns.addAll(visible);
        return this;
    }

    /** DuckDB ignores letter case, and would take a column of the one for the other's. */
    private static void requireNoTwins(RangeVariable range, RangeVariable other) {
        if (range.name().equalsIgnoreCase(other.name())
                && !range.name().equals(other.name())
                && range.columns().stream()
                        .anyMatch(column ->
                                Output.names(other.columns()).stream().anyMatch(column.name()::equalsIgnoreCase))) {
            throw SqlException.unsupported("the aliases \"%s\" and \"%s\" differ only in letter case, which"
                    .formatted(range.name(), other.name()));
        }
    }

    /** Takes in all that another scope's FROM clause has. */
    public void addAll(Scope other) {
        add(other.ranges, other.columns).nullable.putAll(other.nullable);
    }

    public List<Output> columns() {
        return columns;
    }

    public List<RangeVariable> ranges() {
        return ranges;
    }

    /** Its own ranges, and those of the queries round it. */
    List<RangeVariable> visibleRanges() {
        return rangesOutward().toList();
    }

    /** Whether the SQL reads a column of a query further out. */
    boolean readsOuter(Sql sql) {
        return outer != null && Correlations.reads(sql, outer.visibleRanges());
    }

    /** Those beyond the nearest FROM clause. */
    List<RangeVariable> outerRanges() {
        return chain().filter(scope -> !scope.ranges.isEmpty())
                .skip(1)
                .flatMap(scope -> scope.ranges.stream())
                .toList();
    }

    /** Whether a name that the definition of this common table could use means something else here. */
    boolean hidesNamesOf(String commonTable) {
        List<Scope> scopes = chain().toList();
        int inner = (int) chain().takeWhile(scope -> !scope.commonTables.containsKey(commonTable))
                .count();
        Scope defining = scopes.get(inner);
        return scopes.subList(0, inner).stream().anyMatch(scope -> scope.hidesNamesIn(defining));
    }

    private boolean hidesNamesIn(Scope other) {
        return ranges.stream().anyMatch(range -> other.range(range.name()).isPresent())
                || commonTables.keySet().stream()
                        .anyMatch(name -> other.commonTable(name).isPresent());
    }

    /** Whether this is a subquery of the query that defines the common table. */
    boolean isSubqueryUnder(String commonTable) {
        return chain().skip(1)
                .takeWhile(scope -> !scope.commonTables.containsKey(commonTable))
                .anyMatch(scope -> !scope.ranges.isEmpty());
    }

    /** What a subquery must read to be run for each of this scope's rows. */
    Optional<Sql> rowKey() {
        return rowKey.get();
    }

    public Scope withRowKey(Supplier<Sql> key) {
        rowKey = () -> Optional.of(key.get());
        return this;
    }

    boolean knowsAllColumns() {
        return ranges.stream().noneMatch(range -> range.knowledge() == Knowledge.NONE);
    }

    void define(String name, RangeVariable range, @Nullable Sql inline, boolean recursive) {
        commonTables.put(name, new CommonTable(Output.fields(range.columns()), range.knowledge(), inline, recursive));
    }

    /** Takes a WITH clause of one common table. */
    void addDefinition(String name, Sql with) {
        definitions.add(Map.entry(Lexer.fold(name), with));
    }

    /** A query of this scope as a statement of its own, with the common tables that it may read. */
    Sql standalone(Sql query) {
        Sql whole = query;
        for (Map.Entry<String, Sql> with : definitions.reversed()) {
            if (Lexer.fold(whole.text()).contains(with.getKey().replace("\"", "\"\""))) {
                whole = Sql.of("$1 SELECT * FROM ($2)", with.getValue(), whole);
            }
        }
        return outer == null ? whole : outer.standalone(whole);
    }

    Optional<CommonTable> commonTable(String name) {
        return chain().map(scope -> scope.commonTables.get(name))
                .filter(table -> table != null)
                .findFirst();
    }

    public Optional<RangeVariable> range(String name) {
        return rangesOutward().filter(range -> range.name().equals(name)).findFirst();
    }

    /** Where a value comes from, if it is the very one that a column of this query's own FROM clause has. */
    @SuppressWarnings("ReferenceEquality") // Comparing whole trees would be slow.
    Column.Origin originOf(Value value) {
        return Stream.concat(columns.stream(), ranges.stream().flatMap(range -> range.columns().stream()))
                .filter(column -> column.value() == value)
                .map(Output::origin)
                .findFirst()
                .orElse(Column.Origin.NONE);
    }

    /** An outer join may give rows in which this side has none. For each range, the innermost such join decides. */
    void mayLack(NullableSide side) {
        side.ranges().forEach(range -> nullable.putIfAbsent(range, side));
    }

    /** What is NULL just where the range has no row. Empty if it always has one. */
    public Optional<Sql> presence(RangeVariable range) {
        return chain().filter(scope -> scope.nullable.containsKey(range) && scope.knowsAllColumns())
                .findFirst()
                .flatMap(scope -> scope.dependents
                        .keyColumn(range)
                        .or(() -> Optional.ofNullable(scope.nullable.get(range)).map(NullableSide::marker)))
                .or(() -> among(range.hidden(), NullableSide.MARKER).map(Value::sql));
    }

    DependentColumns dependents() {
        return dependents;
    }

    /** A name has been found to mean this, which may belong to a grouped query further out. */
    void mention(Value value) {
        for (Scope scope = this; scope != null; scope = scope.outer) {
            scope.dependents.mention(value, true);
        }
    }

    /** An aggregate of outer columns alone belongs to the outer query. */
    void aggregate(Value call) {
        hasAggregates = true;
        if (!aggregatesInSubquery && isInSubquery()) {
            Sql sql = call.sql();
            aggregatesInSubquery = Correlations.reads(sql, ranges) || !Correlations.reads(sql, visibleRanges());
        }
    }

    boolean hasAggregates() {
        return hasAggregates;
    }

    boolean aggregatesInSubquery() {
        return aggregatesInSubquery;
    }

    boolean isInSubquery() {
        return chain().skip(1).anyMatch(scope -> !scope.ranges.isEmpty());
    }

    void groupBy(Value key) {
        if (key.formula() != null || JavaCall.isMergeable(key)) {
            groupKeys.add(key.sql().text());
        }
    }

    /**
     * The query groups by this value's equality key, so any one of a group's values stands for them all.
     *
     * @param inSets that key, if there are grouping sets, which may lack it
     */
    void groupByKeyOf(Value value, @Nullable Value inSets) {
        Value first = Value.of(value.type(), "first($1)", value);
        Value any = inSets == null
                ? first
                : Value.of(value.type(), "CASE WHEN GROUPING($2) = 0 THEN $1 END", first, inSets);
        standsFor(value, any);
    }

    /** After grouping, the first is replaced by the second. */
    void standsFor(Value translated, Value key) {
        groupedByKey.put(translated.sql().text(), key);
    }

    /** Whether a key is of a kind that would otherwise be merged with the expression round it. */
    boolean groupsByMergeable() {
        return !groupKeys.isEmpty();
    }

    boolean groupsByKeys() {
        return !groupedByKey.isEmpty();
    }

    boolean groupsByKeyOf(Value value) {
        return groupsByKeys() && groupedByKey.containsKey(value.sql().text());
    }

    /** Of a grouping key, only the form that was grouped by can be used. */
    Value afterGrouping(Value value) {
        for (Scope scope = this; scope != null; scope = scope.outer) {
            if (scope.groupsByKeyOf(value) && !scope.dependents.isInAggregate()) {
                Value key = scope.groupedByKey.getOrDefault(value.sql().text(), value);
                return key.as(value.type());
            }
        }
        boolean mayBeKey = !groupKeys.isEmpty() && (value.formula() != null || JavaCall.isMergeable(value));
        if (!mayBeKey || !groupKeys.contains(value.sql().text())) {
            return value;
        }
        return JavaCall.isMergeable(value) ? Value.of(Sql.concat(value), value.type()) : value.withoutFormula();
    }

    /** A column of this query's own FROM clause. */
    Optional<Value> ownColumn(String name) {
        return among(columns, name)
                .or(() -> among(hidden(), name))
                .or(() -> ranges.stream()
                        .flatMap(range -> inAnyCase(range, name).stream())
                        .findFirst());
    }

    private List<Output> hidden() {
        return ranges.stream().flatMap(range -> range.hidden().stream()).toList();
    }

    /** Whether a name that has been found is that of a column of a query further out. */
    boolean isOuter(List<String> name) {
        return outer != null
                && ranges.stream().noneMatch(range -> name.contains(range.name()))
                && ownColumn(name.getFirst()).isEmpty();
    }

    Optional<Value> column(String name) {
        Optional<Value> own = ownColumn(name);
        if (own.isPresent() || outer == null) {
            return own;
        }
        // It may be among the columns that are not known, which would hide the outer one.
        return outer.column(name).map(found -> knowsAllColumns() ? found : Value.of(Sql.name(name), SqlType.OPAQUE));
    }

    /** Whether DuckDB may find a column that is not known here. */
    boolean mayHaveOtherColumns() {
        return rangesOutward().anyMatch(range -> range.knowledge() != Knowledge.EXACT);
    }

    static Optional<Value> column(RangeVariable range, String name) {
        Optional<Value> known = among(range.columns(), name)
                .or(() -> among(range.hidden(), name))
                .or(() -> inAnyCase(range, name));
        return known.isPresent() || range.knowledge() == Knowledge.EXACT
                ? known
                : Optional.of(Value.of(SqlType.OPAQUE, "$1.$2", Sql.name(range.name()), Sql.name(name)));
    }

    static Optional<Value> among(List<Output> outputs, String name) {
        Value found = null;
        for (Output output : outputs) {
            if (output.name().equals(name)) {
                if (found != null) {
                    throw SqlState.AMBIGUOUS_COLUMN.error("column reference \"%s\" is ambiguous", name);
                }
                found = output.value();
            }
        }
        return Optional.ofNullable(found);
    }

    private static Optional<Value> inAnyCase(RangeVariable range, String name) {
        return range.columns().stream()
                .filter(column ->
                        range.knowledge() != Knowledge.EXACT && column.name().equalsIgnoreCase(name))
                .map(Output::value)
                .findFirst();
    }

    private Stream<RangeVariable> rangesOutward() {
        return chain().flatMap(scope -> scope.ranges.stream());
    }

    private Stream<Scope> chain() {
        return Stream.iterate(this, scope -> scope != null, scope -> scope.outer);
    }
}
