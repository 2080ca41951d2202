/** Dates, times and intervals: their operators, functions, casts and templates. */
package io.lakegate.worker.sql.builtin.time;
