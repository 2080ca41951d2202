/**
 * json and jsonb: operators, functions, aggregates and the SQL/JSON path language. DuckDB's own JSON functions respell
 * numbers and spacing and take the first of a repeated key, so nearly all of it is in Java.
 */
package io.lakegate.worker.sql.builtin.json;
