package io.lakegate.worker.session;

import io.lakegate.protocol.PasswordMask;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.schema.SystemSources;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A session's portals and cursors, which are one namespace, and how long each lasts. */
final class Portals extends Namespace<Portal> {
    private static final int LIMIT = 1_000;

    /** The portal of an autocommit statement outlives the commit, after which its rows are sent. */
    @Nullable
    Portal committing;

    private long made;

    Portals() {
        super("portal", "cursor", LIMIT, SqlState.INVALID_CURSOR_NAME, SqlState.DUPLICATE_CURSOR);
    }

    @Override
    Portal add(String name, Supplier<Portal> make) {
        Portal portal = super.add(name, make);
        portal.number = made++;
        return portal;
    }

    @Override
    void release(String name, Portal portal) {
        portal.close();
    }

    boolean anyHoldable() {
        return !entries.isEmpty() && entries.values().stream().anyMatch(portal -> portal.holdable);
    }

    long mark() {
        return made;
    }

    void closeSince(long mark) {
        closeIf(portal -> portal.number >= mark);
    }

    /** Before a commit or a rollback. A commit that fails is followed by a rollback. */
    void endTransaction(boolean commits) {
        closeIf(portal -> commits ? !portal.holdable || portal.hasFailed() : !portal.held);
        if (commits) {
            entries.values().forEach(Portal::takeAllIfHoldable);
        }
    }

    @SuppressWarnings("ReferenceEquality") // A portal is itself and no other.
    private void closeIf(Predicate<Portal> condition) {
        entries.forEach((name, portal) -> {
            if (portal != committing && condition.test(portal)) {
                close(name);
            }
        });
    }

    void listIn(SystemSources sources) {
        String columns = "name statement is_holdable is_binary is_scrollable creation_time";
        listIn(sources, "pg_cursors", columns, (name, portal) -> new @Nullable Object[] {
            name,
            PasswordMask.apply(portal.statement.text()),
            portal.holdable,
            portal.binary,
            portal.scrolls,
            portal.created
        });
    }
}
