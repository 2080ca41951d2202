/** A plan for each kind of statement that DuckDB runs. */
package io.lakegate.worker.statement;
