/**
 * Buffers the rows of a staged write outside DuckDB, checks their keys, and writes them to their table. Which rules the
 * rows must keep is decided in {@code sql.change}.
 */
package io.lakegate.worker.staging;
