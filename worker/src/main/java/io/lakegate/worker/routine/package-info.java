/** Runs PL/pgSQL. */
package io.lakegate.worker.routine;
