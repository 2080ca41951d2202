/**
 * Remedies for faults of the DuckDB and DuckLake that Lakegate ships. Each has a test that shows its fault in a plain
 * DuckDB, so that an upgrade says which of them can go.
 */
package io.lakegate.worker.remedy;
