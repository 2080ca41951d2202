/** The procedures of the schema lakegate. Each runs statements of its own in the session's transaction. */
package io.lakegate.worker.procedure;
