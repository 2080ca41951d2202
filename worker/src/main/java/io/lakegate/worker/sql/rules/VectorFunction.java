package io.lakegate.worker.sql.rules;

/**
 * Computes the results of many rows at once, on one of DuckDB's threads, with no object for a value. It is called for
 * NULL arguments too, and must write each row's result. An SqlException reaches the client as it is.
 */
@FunctionalInterface
public non-sealed interface VectorFunction extends JavaCall.Body {
    void apply(Vectors vectors);
}
