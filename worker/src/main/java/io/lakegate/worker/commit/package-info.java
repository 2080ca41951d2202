/**
 * Locks, checks and groups the commits to a lake, and tells a client their outcome.
 *
 * <p>Locks are taken in the order that docs/architecture.md gives. The wait for a synced catalog's upload after a
 * commit comes when all of them have been released.
 */
package io.lakegate.worker.commit;
