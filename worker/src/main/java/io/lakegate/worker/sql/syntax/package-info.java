/** The tree of a query or write, and its parser: PostgreSQL's grammar, with DuckDB's additions kept as spans. */
package io.lakegate.worker.sql.syntax;
