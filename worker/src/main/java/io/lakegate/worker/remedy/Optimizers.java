package io.lakegate.worker.remedy;

import java.util.List;

/** The optimizers of DuckDB that can change a query's answer, and that a worker therefore runs without. */
public final class Optimizers {
    public static final List<String> FAULTY = List.of(
            // Takes two subplans for the same when only the columns that they join on differ (duckdb/duckdb#25819).
            "common_subplan",
            // Gets EXISTS wrong when it compares with outer columns by <> (duckdb/duckdb#22267, duckdb/duckdb#23979).
            "deliminator",
            // Drops a left join to groups that a set-returning function has since multiplied.
            "join_elimination",
            // Trusts table-wide bounds, which DuckLake can get wrong.
            "statistics_propagation",
            // Loses rows whose sort key is NULL (duckdb/duckdb#24363), and makes up a first row where there is none.
            "top_n_window_elimination",
            // Takes two windows for the same when one repeats a key, and runs their input twice (duckdb/duckdb#24302).
            "window_self_join");

    private Optimizers() {}
}
