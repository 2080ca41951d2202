package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.types.SqlType;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Subqueries that read the columns of a query round them. */
public final class Correlations {
    private Correlations() {}

    /** Whether the SQL reads a column of one of the ranges. A column is known by its very piece of SQL. */
    static boolean reads(Sql sql, List<RangeVariable> ranges) {
        Set<Sql> columns = Collections.newSetFromMap(new IdentityHashMap<>());
        for (RangeVariable range : ranges) {
            range.columns().forEach(column -> columns.add(column.sql()));
            range.hidden().forEach(column -> columns.add(column.sql()));
        }
        return !columns.isEmpty() && contains(sql, columns, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    private static boolean contains(Sql sql, Set<Sql> sought, Set<Sql> seen) {
        return sought.contains(sql)
                || (seen.add(sql) && sql.parts().stream().anyMatch(part -> contains(part, sought, seen)));
    }

    /**
     * DuckDB runs a subquery once for all the rows that agree in the columns it reads, even if it is volatile
     * (duckdb/duckdb#17011). Such a one is made to read the scope's {@link Scope#rowKey} as well.
     */
    static Sql forEachRow(Sql query, Scope scope) {
        return keyFor(query, scope)
                .map(key -> Sql.of("SELECT * FROM ($1) WHERE $2 IS NOT NULL", query, key))
                .orElse(query);
    }

    private static Optional<Sql> keyFor(Sql query, Scope scope) {
        return Barriers.varies(query) && reads(query, scope.ranges()) ? scope.rowKey() : Optional.empty();
    }

    /**
     * The query of ARRAY(...), whose order DuckDB loses if another encloses it. So its own WHERE is made to read the row key.
     */
    static QueryRows ordered(Context context, Query query, Scope scope) {
        QueryRows rows = Queries.translate(context, query, scope);
        Sql key = keyFor(rows.sql(context.typing()), scope).orElse(null);
        if (key == null) {
            return rows;
        }
        if (!(query.body() instanceof Query.Select select)) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("a volatile ARRAY(...) that is ordered and reads an outer column must be a plain SELECT")
                    .withHint("Move the rest of it into the FROM clause of such a SELECT.");
        }
        int at = query.order().getFirst().key().at();
        Expression test = new Expression.Is(new Expression.Name(List.of("@each"), at), true, "NULL", at);
        Query.Select keyed = select.withWhere(
                select.where() == null ? test : new Expression.Junction("AND", List.of(select.where(), test), -1));
        return Queries.translate(
                context,
                new Query(query.with(), keyed, query.order(), query.limit(), query.locking()),
                new Scope(scope).add(List.of(), List.of(new Output("@each", Value.of(key, SqlType.OPAQUE)))));
    }

    /**
     * An item of FROM with one row, whose column serves as a row key. It is a list, and if a subquery reads a list,
     * DuckDB runs it for each row.
     */
    public static final class RowKey {
        private final String name;
        private boolean used;

        public RowKey(String name) {
            this.name = name;
        }

        public Sql column() {
            used = true;
            return Sql.of("$1.\"@each\"", Sql.name(name));
        }

        /** Empty unless the column is used. */
        public List<Sql> item() {
            return used ? List.of(Sql.of("(SELECT [0] AS \"@each\") AS $1", Sql.name(name))) : List.of();
        }
    }
}
