/** EXPLAIN: PostgreSQL's options, and DuckDB's plan laid out as PostgreSQL lays out its own. */
package io.lakegate.worker.explain;
