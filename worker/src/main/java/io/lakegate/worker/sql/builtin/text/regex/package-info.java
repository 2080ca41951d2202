/** PostgreSQL's regular expressions, which prefer the longest match where Java's and DuckDB's prefer the first. */
package io.lakegate.worker.sql.builtin.text.regex;
