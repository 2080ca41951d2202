/**
 * The trees of queries, writes and definitions, and their parsers: PostgreSQL's grammar, with DuckDB's additions kept
 * as spans. Nothing here looks up a name.
 */
package io.lakegate.worker.sql.syntax;
