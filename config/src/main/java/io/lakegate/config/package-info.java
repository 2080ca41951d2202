/**
 * The configuration as typed records, and the DuckDB statements that follow from it.
 * It also knows this installation: its versions, its cache and its temporary folders.
 */
package io.lakegate.config;
