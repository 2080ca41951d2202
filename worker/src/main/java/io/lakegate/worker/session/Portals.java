package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A session's portals and cursors, which are one namespace, and how long each lasts. */
final class Portals {
    private final Namespace<Portal> entries = Namespace.portals();
    private long made;
    private @Nullable Portal spared;

    Portal add(String name, Supplier<Portal> make) {
        if (!name.isEmpty() && entries.has(name)) {
            throw new SqlException(SqlState.DUPLICATE_CURSOR, "cursor \"%s\" already exists".formatted(name));
        }
        Portal portal = entries.add(name, make);
        portal.setNumber(made++);
        return portal;
    }

    Optional<Portal> find(String name) {
        return entries.has(name) ? Optional.of(entries.named(name)) : Optional.empty();
    }

    Portal named(String name) {
        return entries.named(name);
    }

    /** As {@link #named}, in the words of the SQL statements. */
    Portal cursor(String name) {
        return find(name)
                .orElseThrow(() ->
                        new SqlException(SqlState.INVALID_CURSOR_NAME, "cursor \"%s\" does not exist".formatted(name)));
    }

    Map<String, Portal> all() {
        return entries.all();
    }

    void close(String name) {
        entries.close(name);
    }

    void closeAll() {
        closeIf(_ -> true);
    }

    boolean anyHoldable() {
        return !entries.all().isEmpty() && entries.all().values().stream().anyMatch(Portal::isHoldable);
    }

    long mark() {
        return made;
    }

    void closeSince(long mark) {
        closeIf(portal -> portal.number() >= mark);
    }

    /** The portal of an autocommit statement outlives the commit, after which its rows are sent. */
    void spare(@Nullable Portal portal) {
        spared = portal;
    }

    /** Before a commit or a rollback. A commit that fails is followed by a rollback. */
    void endTransaction(boolean commits) {
        closeIf(portal -> commits ? !portal.isHoldable() || portal.hasFailed() : !portal.isHeld());
        if (commits) {
            entries.all().values().forEach(Portal::takeAllIfHoldable);
        }
    }

    @SuppressWarnings("ReferenceEquality") // A portal is itself and no other.
    private void closeIf(Predicate<Portal> condition) {
        entries.all().forEach((name, portal) -> {
            if (portal != spared && condition.test(portal)) {
                entries.close(name);
            }
        });
    }
}
