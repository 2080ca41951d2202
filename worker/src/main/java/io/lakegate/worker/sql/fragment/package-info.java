/**
 * DuckDB's SQL as a type. A template is a constant, and a String gets into it only as a name, a literal or a checked
 * word.
 */
package io.lakegate.worker.sql.fragment;
