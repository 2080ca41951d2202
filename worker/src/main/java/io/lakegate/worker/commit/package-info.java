/**
 * Locks, checks and groups the commits to a lake, and tells a client their outcome.
 *
 * <p>Locks are taken in this order, and whoever has no need of one skips it:
 *
 * <ol>
 *   <li>The turn to run upkeep, which CHECKPOINT and the merging of small files take ({@code upkeep.Checkpoint}).
 *   <li>The lead of a {@link GroupCommit}. A transaction that holds a later lock commits alone instead.
 *   <li>On a SQLite catalog, the one turn to write. On others, a block's place in {@link UpdateQueues}.
 *   <li>Admission among the open writers, for which a merge makes them wait ({@code upkeep.OpenWriters}).
 *   <li>The {@link SchemaBarrier}, which DDL shares and maintenance holds alone.
 *   <li>The {@link CommitLock}: first within the worker, and then in a PostgreSQL catalog.
 *   <li>The turn in which no file can be deleted, which a rollback also takes ({@code remedy.CommitGuard}).
 *   <li>Rows of the catalog. A flush of inlined data locks some before its commit, so it takes the commit lock first.
 * </ol>
 *
 * <p>The waits for an update queue, for admission and for the guard's turn end by themselves, so they may come out of
 * order: a statement that is retried under the commit lock is admitted there. A client takes advisory locks at any
 * time, so a statement that may wait for one never runs under the commit lock. The wait for a synced catalog's upload
 * after a commit comes when all of these have been released.
 */
package io.lakegate.worker.commit;
