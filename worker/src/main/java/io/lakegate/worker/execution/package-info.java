/** Runs one session's statements on DuckDB: transactions, parameters, streams of rows, COPY, and errors. */
package io.lakegate.worker.execution;
