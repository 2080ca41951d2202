/**
 * Named jobs that a gateway or a command runs in a worker, beside the sessions.
 * Each has a thread and a DuckDB connection of its own.
 */
package io.lakegate.worker.job;
