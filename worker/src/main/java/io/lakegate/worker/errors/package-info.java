/** Turns DuckDB's errors into PostgreSQL's. */
package io.lakegate.worker.errors;
