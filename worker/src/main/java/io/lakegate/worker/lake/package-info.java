/**
 * Gets DuckDB ready for one tenant: its extensions, its lake, its Delta tables,
 * and then the lock that keeps SQL away from everything else.
 */
package io.lakegate.worker.lake;
