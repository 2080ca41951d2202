/**
 * What is known of a statement once its names are resolved: what it reads, writes, calls and locks. Conflicts, the
 * result cache, savepoints and retries read an {@link io.lakegate.worker.sql.analysis.Analysis}, and never the text.
 */
package io.lakegate.worker.sql.analysis;
