/** Functions and operators of arrays, which DuckDB holds as lists, and the text of arrays and records. */
package io.lakegate.worker.sql.builtin.array;
