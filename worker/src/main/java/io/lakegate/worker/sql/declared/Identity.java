package io.lakegate.worker.sql.declared;

/** Whether a column is GENERATED ... AS IDENTITY. */
public enum Identity {
    NONE,
    ALWAYS,
    BY_DEFAULT
}
