package io.lakegate.worker.commit;

import static java.util.stream.Collectors.toCollection;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lock.Lock;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.lock.Locks;
import io.lakegate.worker.lock.Ranges;
import io.lakegate.worker.lock.Space;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.staging.RecentKeyCache;
import io.lakegate.worker.staging.RowBuffers;
import io.lakegate.worker.staging.TableChanges;
import java.time.Duration;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Lets write sets share one commit, and one file for each table. The leader writes for all on its own connection, and
 * takes the commit lock only when the files are written. Nobody is answered before that commit has returned.
 */
public final class GroupCommit {
    private static final Duration PATIENCE = Duration.ofMillis(500);

    /** Gives the members of a commit, with any latecomers that pass the test. */
    private interface Group {
        List<Member> gather(Predicate<Member> fits);
    }

    private final Lake lake;
    private final CommitLock commitLock;
    private final Locks locks;
    private final Conflicts.Removals removals;
    private final Authors authors;
    private final SharedCatalog catalog;
    private final RowBuffers buffers;

    /** Inserts have a queue of their own, because they never wait for a merge of files. */
    private final GroupQueue<Member> inserts = new GroupQueue<>();

    private final GroupQueue<Member> changes = new GroupQueue<>();

    /** Only the leader of the inserts uses it. */
    private final RecentKeyCache recentKeys = new RecentKeyCache();

    public GroupCommit(
            Lake lake,
            CommitLock commitLock,
            Locks locks,
            Conflicts.Removals removals,
            Authors authors,
            SharedCatalog catalog,
            RowBuffers buffers) {
        this.lake = lake;
        this.commitLock = commitLock;
        this.locks = locks;
        this.removals = removals;
        this.authors = authors;
        this.catalog = catalog;
        this.buffers = buffers;
    }

    /** The lock without which nobody may remove rows from a table's files, or replace them. */
    public static Lock filesOf(long table) {
        return new Lock(Space.FILES, table, LockMode.EXCLUSIVE, Ranges.ALL);
    }

    /** Commits a write set. The connection must have no transaction open, and the owner no lock on files. */
    public void commit(Connection connection, String user, List<TableChanges> writeSet, LockOwner owner) {
        Member member = new Member(connection, user, writeSet, owner);
        boolean onlyInserts = writeSet.stream().allMatch(table -> table.log().isEmpty());
        GroupQueue<Member> queue = onlyInserts ? inserts : changes;
        // The holder of the commit lock cannot wait for a leader that needs it.
        if (!commitLock.isHeld() && queue.join(member)) {
            try {
                // A snapshot has one author.
                Group group = fits -> queue.gather(fits.and(other -> other.user.equals(user)));
                write(connection, group, queue::members, onlyInserts ? recentKeys : new RecentKeyCache());
                queue.gather(_ -> false).forEach(led -> led.isSettled = true);
            } catch (SqlException | EngineException _) {
                // Each member finds out alone whether the error is its own.
            } finally {
                queue.answer(member);
            }
        }
        if (!member.isSettled) {
            member.refusal = null;
            write(connection, _ -> List.of(member), () -> List.of(member), new RecentKeyCache());
        }
        if (member.refusal != null) {
            throw member.refusal;
        }
    }

    /** If it throws, nothing was committed. Once that is no longer sure, the members get the error instead. */
    private void write(Connection connection, Group group, Supplier<List<Member>> waiting, RecentKeyCache keys) {
        List<Member> first = group.gather(_ -> true);
        SortedSet<Long> tables = tablesWithRemovals(first);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        LockOwner files = locks.internalOwner(() -> {
            checkInterrupts(first);
            if (System.nanoTime() - deadline > 0
                    && waiting.get().stream()
                            .anyMatch(
                                    other -> !tablesWithRemovals(List.of(other)).containsAll(tables))) {
                throw CommitChecks.tryAgain("A merge of one table must not hold up the commits to others.");
            }
        });
        try {
            Supplier<List<LockOwner>> followers =
                    () -> waiting.get().stream().map(member -> member.locks).toList();
            tables.forEach(table -> files.lockFor(followers, List.of(filesOf(table))));
            transact(
                    connection,
                    () -> group.gather(late -> tables.containsAll(tablesWithRemovals(List.of(late)))),
                    keys,
                    files);
        } finally {
            files.releaseAll();
        }
    }

    private static SortedSet<Long> tablesWithRemovals(List<Member> group) {
        return group.stream()
                .flatMap(member -> member.changes.stream())
                .filter(TableChanges::removesRows)
                .map(changes -> changes.table().oid())
                .collect(toCollection(TreeSet::new));
    }

    private static void checkInterrupts(List<Member> group) {
        group.forEach(member -> member.connection.checkInterrupt());
    }

    private void transact(
            Connection connection, Supplier<List<Member>> gathered, RecentKeyCache keys, LockOwner files) {
        Conflicts conflicts = new Conflicts(commitLock, removals, new ReadWriteSet());
        MovingSnapshot snapshot = new MovingSnapshot(lake, connection);
        AtomicBoolean submitted = new AtomicBoolean();
        List<Member> group = List.of();
        connection.execute("BEGIN");
        try (GroupWrite write = new GroupWrite(connection, buffers, keys, conflicts)) {
            long first = snapshot.id();
            List<Member> members = gathered.get();
            group = members;
            authors.sign(connection, members.getFirst().user);
            if (!write.write(members, first, catalog.at(first))) {
                rollBack(connection);
                return;
            }
            conflicts.requireKeysFree(connection, snapshot);
            conflicts.commit(connection, snapshot, () -> checkInterrupts(members), () -> {
                files.requireHeld();
                members.forEach(member -> member.locks.requireHeld());
                submitted.set(true);
                commitLock.commit(connection);
            });
            keys.committed();
        } catch (RuntimeException | Error e) {
            rollBack(connection);
            keys.clear();
            if (!submitted.get()) {
                throw e;
            }
            SqlException error = switch (e) {
                case EngineException raw -> CommitErrors.explain(raw);
                case SqlException known -> known;
                default -> CommitErrors.unconfirmed(e.toString(), e);
            };
            if (error.state() == SqlState.SERIALIZATION_FAILURE) {
                throw error;
            }
            group.stream().filter(member -> member.refusal == null).forEach(member -> member.refusal = error);
        }
    }

    private void rollBack(Connection connection) {
        try {
            commitLock.rollBack(connection);
        } catch (EngineException _) {
            // DuckDB has ended the transaction either way: after a failed commit, or with its catalog gone.
        }
    }
}
