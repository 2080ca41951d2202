/**
 * Migration, backup and restore, on lakes that old DuckDB releases have written,
 * and readers on a streaming standby.
 */
package io.lakegate.it.migration;
