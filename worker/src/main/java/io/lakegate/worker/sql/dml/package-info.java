/** Translates INSERT, UPDATE, DELETE and MERGE, and a table's rules into the SQL that applies or validates them. */
package io.lakegate.worker.sql.dml;
