package io.lakegate.worker.sql.change;

/**
 * A way of writing rows that does less than a staged write, which buffers the rows and applies every rule to them. It may
 * be taken only if {@link TableRules#allow} says so.
 */
public enum FastPath {
    /** DuckDB runs a translated INSERT, whose values have their defaults and types already. */
    DIRECT_INSERT,
    DIRECT_UPDATE,
    DIRECT_DELETE,
    /** Staged rows wait for later inserts or for a group commit, where only their keys are checked again. */
    DEFERRED_INSERT,
    /** Parameters and constants become staged rows without a query. */
    CONSTANT_ROWS,
    /** A COPY's values are checked one by one as they are read, and go straight to the table. */
    STREAMED_COPY,
    /** DuckDB loads a Parquet or JSON file by itself. */
    DIRECT_COPY
}
