/** A session's run-time parameters: PostgreSQL's names, values and errors, and how transactions undo changes. */
package io.lakegate.worker.settings;
