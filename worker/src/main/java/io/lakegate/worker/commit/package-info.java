/** Locks, checks and groups commits, and tells their outcome. */
package io.lakegate.worker.commit;
