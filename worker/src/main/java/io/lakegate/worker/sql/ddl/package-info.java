/** Translates definitions into DuckDB's statements and the records of what DuckLake cannot store. */
package io.lakegate.worker.sql.ddl;
