package io.lakegate.worker.sql.declared;

/** What the end of a transaction does to a temporary table. */
public enum OnCommit {
    PRESERVE_ROWS,
    DELETE_ROWS,
    DROP
}
