/** Runs the rules' Java functions for DuckDB: reads their arguments from vectors, and writes their results. */
package io.lakegate.worker.functions;
