package io.lakegate.worker.sql.types;

/** PostgreSQL's {@code provolatile}. */
public enum Volatility {
    IMMUTABLE,
    STABLE,
    VOLATILE
}
