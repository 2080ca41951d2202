package io.lakegate.worker.sql.rules;

import org.jspecify.annotations.Nullable;

/**
 * Computes one row's result, on one of DuckDB's threads. An SqlException reaches the client as it is.
 *
 * <p>The result is null, a Datum, a Boolean, Integer, Long, Double, BigDecimal, String or byte[]. For an array or a set
 * it is a List of those, and a row of several columns is a List of Strings.
 */
@FunctionalInterface
public non-sealed interface JavaFunction extends JavaCall.Body {
    @Nullable
    Object apply(Arguments arguments);
}
