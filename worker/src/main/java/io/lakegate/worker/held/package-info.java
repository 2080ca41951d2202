/** Rows that a worker keeps outside any transaction, and that SQL can read from any connection. */
package io.lakegate.worker.held;
