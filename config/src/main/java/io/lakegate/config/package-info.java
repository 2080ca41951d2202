/**
 * The configuration as typed records, and the DuckDB statements that follow from it.
 * Nothing here reads a file or opens a connection.
 */
package io.lakegate.config;
