/** One session's transaction, and its connection to DuckDB. */
package io.lakegate.worker.transaction;
