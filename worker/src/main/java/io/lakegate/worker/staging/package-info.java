/**
 * Buffers the rows of staged writes and of write sets outside DuckDB, checks their keys, and writes them to their table. Which rules the
 * rows must keep is decided in {@code sql.change}.
 */
package io.lakegate.worker.staging;
