/**
 * Runs PL/pgSQL: its variables, control flow and exception handlers.
 * The SQL in a routine is planned as a client's own is, by a function that the session passes in.
 */
package io.lakegate.worker.routine;
