/** The plan of a write that DuckLake cannot do in one statement: queries whose rows are held, checked and then applied. */
package io.lakegate.worker.sql.change;
