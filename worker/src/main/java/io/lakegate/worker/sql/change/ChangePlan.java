package io.lakegate.worker.sql.change;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A staged write. All subplans and the result are read before anything is changed, so each expression is evaluated once
 * and sees the tables as the statement found them. The last change is the statement's own, which its tag counts.
 *
 * @param result the query for the client's rows
 * @param deferrable whether it only inserts values and reads no table, so that its rows may wait for others
 * @param values none, unless it is deferrable and its one row is just these values, which need only fit their columns
 */
public record ChangePlan(
        List<Subplan> subplans,
        List<RowChange> changes,
        Sql result,
        boolean deferrable,
        List<InsertValue> values,
        Set<Trait> traits) {
    public enum Trait {
        /** DuckDB could run the statement by itself, which is quicker for very many rows. */
        HAS_DIRECT_FORM,
        /** It updates or deletes each row by that row's own values alone. */
        ROW_BY_ROW
    }

    /** A query with these common tables round it. */
    public static Sql within(Map<String, Sql> tables, Sql query) {
        List<Sql> common = new ArrayList<>();
        tables.forEach((name, rows) -> common.add(Sql.of("$1 AS NOT MATERIALIZED ($2)", Sql.name(name), rows)));
        return Sql.of(
                "SELECT * FROM ($1)",
                common.isEmpty() ? query : Sql.of("WITH $1 SELECT * FROM ($2)", Sql.list(common), query));
    }

    /** All of it as one query that changes nothing, to describe or explain. */
    public Sql asQuery() {
        Map<String, Sql> tables = new LinkedHashMap<>();
        subplans.forEach(subplan -> tables.put(subplan.name(), subplan.query()));
        return within(tables, result);
    }
}
