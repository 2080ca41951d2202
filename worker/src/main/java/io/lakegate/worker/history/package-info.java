/**
 * The lake's past: finding snapshots, making a session's statements read one, and the views of the schema lakegate.
 * All of it works on the SQL that DuckDB is about to get.
 */
package io.lakegate.worker.history;
