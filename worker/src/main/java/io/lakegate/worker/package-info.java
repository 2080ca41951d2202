/**
 * The process that runs DuckDB for one tenant.
 * Only a gateway starts it.
 */
package io.lakegate.worker;
