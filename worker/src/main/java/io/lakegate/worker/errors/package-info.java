/**
 * Turns DuckDB's errors, as {@code engine} has classified them, into PostgreSQL's SQLSTATEs and wording.
 */
package io.lakegate.worker.errors;
