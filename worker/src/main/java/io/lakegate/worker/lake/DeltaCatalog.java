package io.lakegate.worker.lake;

import static io.lakegate.config.LakeStatements.DELTA_CATALOG;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.remedy.DeltaView;
import io.lakegate.worker.sql.fragment.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The catalog {@code delta}: a view for each table folder under the Delta path.
 *
 * <p>Each view reads a hidden attachment of its table, because a transaction then keeps one snapshot of it, which
 * delta_scan would not give. An attachment that cannot be read breaks the search that DuckDB makes for every misspelt
 * name, so a table is tried whenever its log changes, also in the background, and is dropped while it is broken.
 */
final class DeltaCatalog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DeltaCatalog.class);
    private static final Duration WATCH_INTERVAL = Duration.ofSeconds(1);

    /** Each listing of an object store is paid for. */
    private static final Duration STORE_WATCH_INTERVAL = Duration.ofSeconds(30);

    /** A listing that takes longer is not made for every statement, but for at most a tenth of the time. */
    private static final Duration SLOW_LISTING = Duration.ofSeconds(1);

    /** A file that is repaired in place leaves no trace on its folder. */
    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(5);

    private sealed interface Table {}

    private record Served(DeltaLog log, String origin) implements Table {}

    private record Broken(DeltaLog log, String reason, long triedAt) implements Table {}

    private final Database database;
    private final Connection connection;
    private final String root;
    private final Map<String, Table> tables = new HashMap<>();
    private final ScheduledExecutorService watcher = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("delta-watcher").daemon().factory());
    private volatile Map<String, Table> served = Map.of();
    private boolean unlistable;
    private long listedAt = System.nanoTime();
    private long restsUntil = System.nanoTime();

    private volatile long listsAllUntil = System.nanoTime();

    DeltaCatalog(Database database, String root) {
        this.database = database;
        // Views need one of their own: a transaction may write to one catalog only.
        connection = database.connect();
        this.root = root;
        connection.execute("ATTACH ':memory:' AS $1", Sql.name(DELTA_CATALOG));
        refresh();
        long interval = (isInStore() ? STORE_WATCH_INTERVAL : WATCH_INTERVAL).toMillis();
        var _ = watcher.scheduleWithFixedDelay(this::refresh, interval, interval, TimeUnit.MILLISECONDS);
    }

    private boolean isInStore() {
        return !root.startsWith("/");
    }

    boolean refresh() {
        long askedAt = System.nanoTime();
        refreshSince(askedAt);
        synchronized (this) {
            return listedAt - askedAt >= 0;
        }
    }

    /** If a listing of this table's log shows no change, the rest of a store is not listed. */
    boolean refresh(String name) {
        return (served.get(name) instanceof Served table
                        && table.log() instanceof StoredDeltaLog log
                        && isUnchanged(log))
                || refresh();
    }

    private boolean isUnchanged(StoredDeltaLog log) {
        long began = System.nanoTime();
        if (listsAllUntil - began > 0) {
            return false;
        }
        try (Connection own = database.connect()) {
            return log.isCurrent(own);
        } catch (EngineException e) {
            // The listing of all tables reports it.
            return false;
        } finally {
            long spent = System.nanoTime() - began;
            if (spent > SLOW_LISTING.toNanos()) {
                listsAllUntil = began + 10 * spent;
            }
        }
    }

    /** Those who waited for one listing share the next. */
    private synchronized void refreshSince(long askedAt) {
        if (watcher.isShutdown() || listedAt - askedAt > 0 || restsUntil - System.nanoTime() > 0) {
            return;
        }
        listedAt = System.nanoTime();
        Map<String, DeltaLog> found = list();
        long spent = System.nanoTime() - listedAt;
        if (isInStore() && !unlistable && spent > SLOW_LISTING.toNanos()) {
            restsUntil = listedAt + 10 * spent;
        }
        for (String name : Set.copyOf(tables.keySet())) {
            if (!found.containsKey(name) && tables.remove(name) instanceof Served) {
                drop(name);
            }
        }
        found.forEach((name, log) -> {
            if (!isCurrent(name, log)) {
                tables.put(name, load(name, log));
            }
        });
        Map<String, Table> readable = new HashMap<>(tables);
        readable.values().removeIf(table -> table instanceof Broken);
        if (!readable.equals(served)) {
            served = readable;
        }
    }

    Map<String, ?> served() {
        return served;
    }

    private Map<String, DeltaLog> list() {
        try {
            Map<String, DeltaLog> found = isInStore()
                    ? StoredDeltaLog.under(connection, root, DELTA_CATALOG)
                    : LocalDeltaLog.under(Path.of(root), DELTA_CATALOG);
            unlistable = false;
            return found;
        } catch (IOException | UncheckedIOException | EngineException e) {
            if (!unlistable) {
                LOG.warn("cannot list the Delta tables in {}: {}", root, e.toString());
            }
            unlistable = true;
            return Map.of();
        }
    }

    private boolean isCurrent(String name, DeltaLog log) {
        return switch (tables.get(name)) {
            case null -> false;
            case Served served -> served.log().equals(log);
            case Broken broken ->
                broken.log().equals(log) && System.nanoTime() - broken.triedAt() < RETRY_INTERVAL.toNanos();
        };
    }

    private Table load(String name, DeltaLog log) {
        boolean hasTwin = tables.entrySet().stream()
                .anyMatch(other -> other.getValue() instanceof Served
                        && other.getKey().equalsIgnoreCase(name)
                        && !other.getKey().equals(name));
        if (hasTwin) {
            return broken(name, log, "another table's name differs from it only in letter case");
        }
        try {
            String origin = log.origin();
            // An attachment remembers its table's columns, and would read a new table in its place by them.
            if (!(tables.get(name) instanceof Served served && served.origin().equals(origin))) {
                connection.execute(
                        "DETACH DATABASE IF EXISTS $1; ATTACH $2 AS $1 (TYPE delta, READ_ONLY, HIDDEN true)",
                        attachment(name),
                        Sql.literal(log.location()));
            }
            Sql table = Sql.of("$1.main.$1", attachment(name));
            Sql query = DeltaView.of(connection, table, log.location(), log.folder());
            connection.execute("CREATE OR REPLACE VIEW $1 AS $2", view(name), query);
            return new Served(log, origin);
        } catch (IOException | UncheckedIOException | EngineException e) {
            drop(name);
            // The message may hold a URL with the signature of an Azure SAS.
            return broken(name, log, String.valueOf(e.getMessage()).replaceAll("sig=[^&\\s]+", "sig=***"));
        }
    }

    private Table broken(String name, DeltaLog log, String reason) {
        if (!(tables.get(name) instanceof Broken before && before.reason().equals(reason))) {
            LOG.warn("the Delta table in {} is left out: {}", log.location(), reason);
        }
        return new Broken(log, reason, System.nanoTime());
    }

    private void drop(String name) {
        Sql detach = Sql.of("DETACH DATABASE IF EXISTS $1", attachment(name));
        for (Sql statement : List.of(detach, Sql.of("DROP VIEW IF EXISTS $1", view(name)))) {
            try {
                connection.execute(statement);
            } catch (EngineException e) {
                LOG.warn("cannot remove the Delta table {}: {}", name, e.getMessage());
            }
        }
    }

    private static Sql view(String name) {
        return Sql.name(List.of(DELTA_CATALOG, "main", name));
    }

    private static Sql attachment(String name) {
        return Sql.name("__delta_" + name);
    }

    @Override
    public synchronized void close() {
        watcher.shutdown();
        connection.close();
    }
}
