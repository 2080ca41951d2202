package io.lakegate.worker.commit;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.staging.TableChanges;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A transaction in a group commit. */
final class Member extends GroupQueue.Place {
    final String user;
    final List<TableChanges> changes;
    final LockOwner locks;

    /** If set, it is left out of the commit and gets this error. */
    @Nullable
    SqlException refusal;

    /** It stays false if the group fails before the commit, for a reason that may be another member's. */
    boolean isSettled;

    Member(Connection connection, String user, List<TableChanges> changes, LockOwner locks) {
        super(connection);
        this.user = user;
        this.changes = changes;
        this.locks = locks;
    }
}
