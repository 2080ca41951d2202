/** Gives each DuckDB type its PostgreSQL type, and turns chunks into DataRow and CopyData messages. */
package io.lakegate.worker.rows;
