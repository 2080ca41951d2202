/**
 * One session's transaction: its state, its savepoints, its buffered writes and what it holds until it ends. Also the
 * session's connection to DuckDB, and what the translator and Java functions see through it.
 */
package io.lakegate.worker.transaction;
