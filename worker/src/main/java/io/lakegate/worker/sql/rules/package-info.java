/** How each of PostgreSQL's functions, operators and casts is said in DuckDB, and the typed SQL that rules work on. */
package io.lakegate.worker.sql.rules;
