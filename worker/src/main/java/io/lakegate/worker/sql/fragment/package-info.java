/** DuckDB's SQL as a type, so that a String gets into it only as a name or a literal. */
package io.lakegate.worker.sql.fragment;
