package io.lakegate.worker.sql.rules;

/**
 * How far a statement may go for fast arithmetic. DuckDB computes decimals of up to 18 digits in 64 bits, and fails if
 * a result has more. Its wider decimals are several times slower, and slower than Java.
 */
public enum Arithmetic {
    /** DuckDB's own operators wherever they are exact, so that a plain DuckDB can read a view. */
    PORTABLE,
    /** A {@link Formula} where that is faster. */
    FAST,
    /** Within an aggregate, 64 bits are tried first. For a statement that can run again, as FAST, if they overflow. */
    OPTIMISTIC
}
