package io.lakegate.worker.sql.query;

import static io.lakegate.worker.sql.types.Conversions.Context.IMPLICIT;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.change.Subplan;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.rules.Scales;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.syntax.Span;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Whole queries: WITH, VALUES, and set operations. */
public final class Queries {
    private static final int LONGEST_INLINE = 20_000;

    private final Context context;
    private final Typing typing;
    private final Scope scope;
    private final boolean topLevel;

    /** Of the set operations so far, by their SQL, so that one that encloses them can take in their sides. */
    private final IdentityHashMap<Sql, SetOperationCounts> tallies = new IdentityHashMap<>(2);

    public Queries(Context context, @Nullable Scope outer) {
        this.context = context;
        typing = context.typing();
        scope = new Scope(outer);
        topLevel = outer == null && context.changes().mode() != ChangePlanner.Mode.NONE;
    }

    public static QueryRows translate(Context context, Query query, @Nullable Scope outer) {
        return new Queries(context, outer).query(query, new RowLocks(context, query.locking(), List.of()));
    }

    /** The query's rows, for where a join may read them. */
    static QueryRows joinable(QueryRows rows, Query query) {
        boolean picks = !query.limit().equals(Query.Limit.NONE)
                || (query.body() instanceof Query.Select select
                        && !select.distinctOn().isEmpty());
        return picks ? rows.around(Barriers::againstJoins) : rows;
    }

    /** Where the common tables are defined. */
    public Scope scope() {
        return scope;
    }

    QueryRows query(Query query, RowLocks locks) {
        if (!(query.body() instanceof Query.Select || query.body() instanceof Query.Nested)) {
            locks.requireNone(query.body());
        }
        Sql with = with(query.with());
        boolean bare = query.endsWithBody();
        QueryRows rows = switch (query.body()) {
            case Query.Select select -> new Selects(context, scope, locks).select(select, query);
            case Query.Nested(Query inner)
            when !locks.isEmpty() ->
                new Queries(context, scope)
                        .query(locks.merged(query, inner), locks)
                        .around(sql -> Sql.of("FROM ($1)", sql));
            case Query.Pivot pivot -> reshaped(query, pivot.source(), pivot.at(), pivots -> pivots.pivot(pivot));
            case Query.Unpivot unpivot ->
                reshaped(query, unpivot.source(), unpivot.at(), pivots -> pivots.unpivot(unpivot));
            case Query.Body body
            when bare && (query.with().tables().isEmpty() || !(body instanceof Query.Nested)) -> body(body);
            case Query.Body body -> new Selects(context, scope).over(body(body), query);
        };
        return rows.around(sql -> Sql.concat(with, sql));
    }

    private QueryRows reshaped(Query query, From source, int at, Function<Pivots, FromClauses.Item> form) {
        FromClauses.Item item = context.at(at, () -> form.apply(new Pivots(context, scope, source)));
        return new Selects(context, scope).over(item, query);
    }

    private QueryRows body(Query.Body body) {
        return switch (body) {
            case Query.Select _, Query.Pivot _, Query.Unpivot _ -> translate(context, Query.of(body), scope);
            case Query.Nested(Query inner)
            when inner.isOnlyBody() && inner.body() instanceof Query.SetOperation operation -> setOperation(operation);
            case Query.Nested nested -> joinable(translate(context, nested.query(), scope), nested.query());
            case Query.Values values -> values(values.rows());
            case Query.Report(Span words, Query subject) -> {
                Sql head = context.copy(words);
                Sql rest = subject == null
                        ? null
                        : translate(context, subject, scope).unpacked().sql(typing);
                yield QueryRows.unknown(rest == null ? head : Sql.of("$1 $2", head, rest));
            }

            case Query.SetOperation operation -> setOperation(operation);
        };
    }

    private QueryRows values(List<List<Expression>> parsed) {
        Expressions expressions = new Expressions(context, scope);
        List<List<Value>> rows = new ArrayList<>();
        for (List<Expression> row : parsed) {
            if (row.size() != parsed.getFirst().size()) {
                throw context.syntaxError(
                        "VALUES lists must all be the same length",
                        row.getFirst().at());
            }
            rows.add(new ArrayList<>(expressions.values(row)));
        }
        List<SqlType.Field> fields = new ArrayList<>();
        for (SqlType type : unifyColumns(rows, "VALUES")) {
            fields.add(new SqlType.Field("column" + (fields.size() + 1), type));
        }
        Sql list = Sql.list(rows, row -> Sql.of("($1)", Sql.list(row)));
        Sql alias = RangeVariable.of("_values", fields).alias();
        return QueryRows.of(Sql.of("SELECT * FROM (VALUES $1)$2", list, alias), fields);
    }

    /** Converts each column of the rows to its common type, in place. */
    private List<SqlType> unifyColumns(List<List<Value>> rows, String construct) {
        List<SqlType> types = new ArrayList<>();
        for (int i = 0; i < rows.getFirst().size(); i++) {
            int column = i;
            List<Value> alike =
                    typing.unify(rows.stream().map(row -> row.get(column)).toList(), construct);
            if (alike.stream().anyMatch(Value::hasOwnScale)) {
                List<Value> passed = Scales.packedAlike(
                        alike.stream().map(typing.numerics()::passedOut).toList());
                alike = passed.stream()
                        .map(value -> value.as(value.type().withLostScale(true)))
                        .toList();
            }
            for (int row = 0; row < rows.size(); row++) {
                rows.get(row).set(column, alike.get(row));
            }
            types.add(alike.getFirst().type());
        }
        return types;
    }

    /** A long chain of UNIONs is one list, so that its length is not also its depth. */
    private QueryRows setOperation(Query.SetOperation last) {
        List<Query.SetOperation> chain = new ArrayList<>(List.of(last));
        while (chain.getLast().left() instanceof Query.SetOperation earlier
                && earlier.operator().equals("INTERSECT") == last.operator().equals("INTERSECT")) {
            chain.add(earlier);
        }
        List<QueryRows> branches = new ArrayList<>(List.of(body(chain.getLast().left())));
        chain.reversed().forEach(operation -> branches.add(body(operation.right())));
        boolean known =
                branches.stream().noneMatch(QueryRows::isOpen) && chain.stream().noneMatch(Query.SetOperation::byName);
        List<List<Value>> lists = new ArrayList<>();
        for (QueryRows branch : branches) {
            lists.add(new ArrayList<>(
                    known ? branch.values() : branch.settled(typing).unpacked().values()));
            if (known) {
                requireSameWidth(last, branches.getFirst(), branch);
            }
        }
        List<SqlType> types = known ? context.at(last.at(), () -> unifyColumns(lists, last.operator())) : List.of();
        List<SqlType.Field> fields = known ? retyped(branches.getFirst().fields(), types) : List.of();
        List<String> operators = chain.reversed().stream().map(Queries::words).toList();
        List<Sql> bare = IntStream.range(0, branches.size())
                .mapToObj(i -> branches.get(i).sql(lists.get(i)))
                .toList();
        List<Sql> sides = bare.stream().map(side -> Sql.of("($1)", side)).toList();
        if (!known || lists.getFirst().stream().noneMatch(typing::needsEqualityKey)) {
            Sql sql = chained(sides.getFirst(), 0, operators, sides);
            return known ? QueryRows.of(sql, fields) : QueryRows.unknown(sql);
        }
        int keyed = operators.size();
        while (keyed > 0 && operators.get(keyed - 1).equals("UNION ALL")) {
            keyed--;
        }
        Sql first = sides.getFirst();
        SetOperationCounts counts = tallies.getOrDefault(bare.getFirst(), SetOperationCounts.of(first));
        for (int i = 1; i < sides.size(); i++) {
            counts = counts.then(
                    operators.get(i - 1), tallies.getOrDefault(bare.get(i), SetOperationCounts.of(sides.get(i))));
            first = i == keyed ? counts.sql(typing, fields) : first;
        }
        Sql sql = chained(first, keyed, operators, sides);
        tallies.put(sql, counts);
        return QueryRows.of(sql, fields);
    }

    /** The first part stands for the sides up to {@code done}. The later ones follow it, each after its operator. */
    private static Sql chained(Sql first, int done, List<String> operators, List<Sql> sides) {
        List<Sql> parts = new ArrayList<>(List.of(first));
        for (int i = done; i < operators.size(); i++) {
            parts.add(Sql.of("$1 $2", Sql.word(operators.get(i)), sides.get(i + 1)));
        }
        return Sql.join(" ", parts);
    }

    private static String words(Query.SetOperation operation) {
        return operation.operator() + (operation.all() ? " ALL" : "") + (operation.byName() ? " BY NAME" : "");
    }

    private void requireSameWidth(Query.SetOperation operation, QueryRows first, QueryRows other) {
        if (first.outputs().size() != other.outputs().size()) {
            String message = "each %s query must have the same number of columns".formatted(operation.operator());
            throw context.syntaxError(message, operation.at());
        }
    }

    private static List<SqlType.Field> retyped(List<SqlType.Field> fields, List<SqlType> types) {
        List<SqlType.Field> retyped = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            retyped.add(new SqlType.Field(fields.get(i).name(), types.get(i)));
        }
        return retyped;
    }

    /**
     * Defines the common tables, and gives the clause with a space after it. If one of them writes, they all become
     * subplans instead, so that each is evaluated once.
     */
    public Sql with(Query.With with) {
        boolean writes = with.tables().stream().anyMatch(table -> !(table.body() instanceof Query));
        if (writes && !topLevel) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error(
                    "WITH clause containing a data-modifying statement must be at the top level");
        }
        if (writes) {
            context.changes().share();
        } else if (!topLevel && !with.tables().isEmpty()) {
            context.changes().noteNestedWith();
        }
        Sql keyword = Sql.of(with.recursive() ? "WITH RECURSIVE" : "WITH");
        List<Sql> tables = new ArrayList<>();
        for (Query.CommonTable table : with.tables()) {
            QueryRows rows = with.recursive()
                            && table.body() instanceof Query query
                            && query.body() instanceof Query.SetOperation union
                            && mayRecur(union)
                            && query.isOnlyBody()
                    ? recursion(table, union)
                    : context.changes().translate(context, table.body(), scope).passedOut(typing);
            if (rows.outputs().isEmpty() && !(table.body() instanceof Query)) {
                continue;
            }
            Sql body = (table.body() instanceof Query query ? joinable(rows, query) : rows).sql(typing);
            boolean varies = Barriers.varies(body);
            RangeVariable range = define(table, rows);
            List<Sql> names = Output.engineNames(range.columns());
            Sql columns = names.isEmpty() ? Sql.empty() : Sql.of("($1)", Sql.list(names));
            Sql hint = varies ? Sql.of(" MATERIALIZED") : context.clause(table.hint());
            tables.add(Sql.of("$1$2 AS$3 ($4)", Sql.name(table.name()), columns, hint, body));
            if (!varies && needsInlining(body)) {
                Sql whole = Sql.of("WITH RECURSIVE $1 FROM $2", tables.getLast(), Sql.name(table.name()));
                scope.define(table.name(), range, with.recursive() ? whole : body, with.recursive());
            }
            scope.addDefinition(table.name(), Sql.of("$1 $2", keyword, tables.getLast()));
            if (writes) {
                Sql query = Sql.of("$1 $2 SELECT * FROM $3", keyword, tables.removeLast(), Sql.name(table.name()));
                context.changes().add(new Subplan(table.name(), query, List.of(), null));
            }
        }
        return tables.isEmpty() ? Sql.empty() : Sql.of("$1 $2 ", keyword, Sql.list(tables));
    }

    /**
     * In a subquery, DuckDB mixes up the outer columns of a common table that reads some, or that has subqueries of its
     * own (duckdb/duckdb#24683).
     */
    private boolean needsInlining(Sql body) {
        List<RangeVariable> outer = scope.visibleRanges();
        return !outer.isEmpty()
                && body.isShorterThan(LONGEST_INLINE)
                && (Correlations.reads(body, outer) || body.text().contains("(SELECT "));
    }

    private RangeVariable define(Query.CommonTable table, QueryRows rows) {
        RangeVariable range =
                context.at(table.at(), () -> FromClauses.rangeOf(context, scope, table.name(), table.columns(), rows));
        scope.define(table.name(), range, null, false);
        return range;
    }

    /** In any other set operation, DuckDB would take the common table's name for that of a stored one. */
    private static boolean mayRecur(Query.SetOperation operation) {
        return operation.operator().equals("UNION") && !operation.byName();
    }

    /** The first branch fixes the types. A numeric is packed, because later rounds may need more digits. */
    private QueryRows recursion(Query.CommonTable table, Query.SetOperation union) {
        QueryRows start = body(union.left()).settled(typing);
        return recursion(table, union, start, typing.mayBeStored() ? SqlType.NUMERIC : SqlType.PACKED);
    }

    private QueryRows recursion(Query.CommonTable table, Query.SetOperation union, QueryRows start, SqlType numeric) {
        List<Value> widened = start.values().stream()
                .map(value -> value.type().base() == BaseType.NUMERIC && !start.isOpen()
                        ? value.castTo((value.type().isPacked() ? SqlType.PACKED : numeric)
                                .withDimensions(value.type().dimensions()))
                        : value)
                .toList();
        List<SqlType.Field> fields = retyped(
                start.fields(),
                widened.stream().map(value -> value.type().withoutModifier()).toList());
        Sql first = start.sql(widened);
        RangeVariable range = define(table, start.isOpen() ? QueryRows.unknown(first) : QueryRows.of(first, fields));
        // A query that the step's translation runs must not find a stored table of this name.
        scope.addDefinition(
                table.name(), Sql.of("WITH $1 AS (FROM ($2)$3)", Sql.name(table.name()), first, range.alias()));
        QueryRows step = body(union.right());
        List<Value> values = new ArrayList<>((start.isOpen() ? step.unpacked() : step).values());
        if (!numeric.isPacked()
                && values.stream().anyMatch(value -> value.type().isPacked())) {
            return recursion(table, union, start, SqlType.PACKED);
        }
        if (!start.isOpen() && !step.isOpen()) {
            requireSameWidth(union, start, step);
            for (int i = 0; i < values.size(); i++) {
                values.set(i, asInFirstBranch(values.get(i), fields.get(i), table.name()));
            }
        }
        Sql next = step.sql(values);
        if (words(union).equals("UNION") && !start.isOpen() && widened.stream().anyMatch(typing::needsEqualityKey)) {
            first = unseen(first, fields, null);
            next = unseen(next, fields, table.name());
        }
        Sql sql = Sql.of("($1) $2 ($3)", first, Sql.word(words(union)), next);
        return start.isOpen() ? QueryRows.unknown(sql) : QueryRows.of(sql, fields);
    }

    private Value asInFirstBranch(Value later, SqlType.Field field, String table) {
        return typing.tryConvert(later, field.type(), IMPLICIT)
                .map(value -> field.type().isPacked() ? value.packed() : value.unpacked())
                .orElseThrow(() -> SqlState.DATATYPE_MISMATCH.error(
                        "recursive query \"%s\" column \"%s\" has type %s in non-recursive term but type %s overall",
                        table,
                        field.name(),
                        field.type().sqlName(),
                        later.type().sqlName()));
    }

    /** One row of each kind, unless the recursive table has one already. DuckDB would tell some equal rows apart. */
    private Sql unseen(Sql query, List<SqlType.Field> fields, @Nullable String table) {
        RangeVariable fresh = RangeVariable.of("_new", fields);
        RangeVariable old = RangeVariable.of("_old", fields);
        List<Value> keys = keysOf(fresh);
        List<Value> oldKeys = keysOf(old);
        List<Sql> same = IntStream.range(0, keys.size())
                .mapToObj(i -> Sql.of("($1) IS NOT DISTINCT FROM ($2)", keys.get(i), oldKeys.get(i)))
                .toList();
        Sql distinct = Sql.of("SELECT DISTINCT ON ($1) _new.* FROM ($2)$3", Sql.list(keys), query, fresh.alias());
        if (table == null) {
            return distinct;
        }
        Sql seen = Sql.of("(SELECT *, true AS \"@seen\" FROM recurring.$1)$2", Sql.name(table), old.alias());
        return Sql.of("$1 LEFT JOIN $2 ON $3 WHERE _old.\"@seen\" IS NULL", distinct, seen, Sql.join(" AND ", same));
    }

    private List<Value> keysOf(RangeVariable range) {
        return Output.values(range.columns()).stream().map(typing::equalityKey).toList();
    }
}
