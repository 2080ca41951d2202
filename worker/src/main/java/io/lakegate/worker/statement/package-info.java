/**
 * A plan for each kind of statement that DuckDB runs: queries, writes, definitions, maintenance calls and EXPLAIN.
 * A plan decides when its statement is translated, bound and run, and tells the transaction what ran.
 */
package io.lakegate.worker.statement;
