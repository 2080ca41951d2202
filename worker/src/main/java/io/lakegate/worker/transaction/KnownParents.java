package io.lakegate.worker.transaction;

import io.lakegate.worker.commit.ParentCache;
import io.lakegate.worker.lock.Ranges;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.change.ForeignKey;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.staging.NeededLocks;
import io.lakegate.worker.staging.RowBuffer;
import io.lakegate.worker.staging.StagedRows;
import io.lakegate.worker.staging.TableChanges;
import java.util.Set;

/** The short cut for a few inserted children: their parents are found in the write set or the {@link ParentCache}. */
public record KnownParents(SessionConnection engine, Transaction transaction, ParentCache cache) {
    private static final int MOST_ROWS = 2000;

    /** Whether each row has a parent that will stay. If not, a query must find out. */
    public boolean hold(ForeignKey key, StagedRows children) {
        Relation parent = key.parent();
        if (!children.change().onlyInserts()
                || !isSmall(children.rows())
                || !ParentCache.suits(key)
                || !TransactionLocks.isShared(parent)
                || !transaction.snapshot().isReadCommitted()
                || transaction.effects().readWriteSet().hasWrites()) {
            return false;
        }
        Set<String> values = children.rows().texts(key.columns().getFirst());
        TableChanges own = transaction.writeBuffer().tables().get(parent.oid());
        if (own != null && own.log().isEmpty()) {
            own.inserts().stream()
                    .filter(part -> isSmall(part.staged().rows())
                            && part.size() == part.staged().rows().size())
                    .forEach(part -> values.removeAll(
                            part.staged().rows().texts(key.referenced().getFirst())));
        }
        if (values.isEmpty()) {
            return true;
        }
        TransactionLocks locks = transaction.locks();
        locks.lockTable(parent, LockMode.ROW_SHARE);
        return cache.hold(key, values, query -> engine.aside(other -> other.quickQuery(query)), ids -> {
            locks.keepRows(parent, ids);
            return own == null || !mayHaveRemoved(parent, ids.intersect(own.touched()));
        });
    }

    private static boolean isSmall(RowBuffer rows) {
        return rows.size() <= MOST_ROWS && !rows.hasSpilled();
    }

    /** Deleting a row, or changing its key, takes the strongest lock. */
    private boolean mayHaveRemoved(Relation table, Ranges changed) {
        return changed.values()
                .anyMatch(id -> transaction.locks().owner().holds(NeededLocks.ofRows(table, LockMode.FOR_UPDATE, id)));
    }
}
