package io.lakegate.worker.sql.translate;

import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.rules.Sql;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Subqueries that read the columns of a query round them. */
final class Correlations {
    private Correlations() {}

    /** Whether the SQL reads a column of one of the ranges. A column is known by its very piece of SQL. */
    static boolean reads(Sql sql, List<Range> ranges) {
        Set<Sql> columns = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Range range : ranges) {
            range.columns().forEach(column -> columns.add(column.value().sql()));
            range.hidden().forEach(column -> columns.add(column.value().sql()));
        }
        return !columns.isEmpty() && holds(sql, columns, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    private static boolean holds(Sql sql, Set<Sql> sought, Set<Sql> seen) {
        return sought.contains(sql)
                || (seen.add(sql)
                        && switch (sql) {
                            case Sql.Located located -> holds(located.sql(), sought, seen);
                            case Sql.Copied copied -> holds(copied.sql(), sought, seen);
                            case Sql.Sequence sequence ->
                                sequence.parts().stream().anyMatch(part -> holds(part, sought, seen));
                            case Sql.Text _, Sql.Parameter _ -> false;
                        });
    }

    /**
     * DuckDB runs a subquery once for all the rows that agree in the columns it reads, even if it is volatile
     * (duckdb/duckdb#17011). Such a one is made to read the scope's {@link Scope#rowKey} as well.
     */
    static Sql forEachRow(Sql query, Scope scope) {
        return Barriers.varies(query) && reads(query, scope.ranges())
                ? scope.rowKey()
                        .map(key -> Sql.of("SELECT * FROM ($1) WHERE $2 IS NOT NULL", query, key))
                        .orElse(query)
                : query;
    }

    /**
     * An item of FROM with one row, whose column serves as a row key. It is a list, and if a subquery reads a list,
     * DuckDB runs it for each row.
     */
    static final class RowKey {
        private final String name;
        private boolean used;

        RowKey(String name) {
            this.name = name;
        }

        Sql column() {
            used = true;
            return Sql.of("$1.\"@each\"", Sql.name(name));
        }

        /** Empty unless the column is used. */
        List<Sql> item() {
            return used ? List.of(Sql.of("(SELECT [0] AS \"@each\") AS $1", Sql.name(name))) : List.of();
        }
    }
}
