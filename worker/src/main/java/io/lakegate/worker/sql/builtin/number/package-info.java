/** Arithmetic, mathematical functions, and casts between numbers. */
package io.lakegate.worker.sql.builtin.number;
