/** What a client declared of a table, view or schema that DuckLake cannot store, and the form in which it is kept. */
package io.lakegate.worker.sql.declared;
