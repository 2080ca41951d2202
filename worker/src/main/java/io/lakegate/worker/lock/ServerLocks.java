package io.lakegate.worker.lock;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.rules.AdvisoryLock;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds in a PostgreSQL catalog what the sessions of this worker hold, so that other workers see it. One thread uses it
 * at a time.
 *
 * <p>Locks end in any order, so these are the server's session locks. They are taken inside one open transaction, which
 * keeps PgBouncer from lending the connection to others, and makes it close the connection if the worker dies.
 */
final class ServerLocks {
    private static final Logger LOG = LoggerFactory.getLogger(ServerLocks.class);

    /** A failed transaction could not unlock any more, and would hand its locks to the connection's next user. */
    private static final String ATTEMPT = """
            DO $$BEGIN PERFORM set_config('lakegate.answer', (%s)::text, true);
            EXCEPTION WHEN OTHERS OR query_canceled THEN PERFORM set_config('lakegate.answer', SQLERRM, true); END$$""";

    /** A wait is shown to other workers as a shared lock on the two numbers of its {@link Waits.Edge}. */
    private static final String OTHERS_WAITS = """
            SELECT classid::int8 AS held, objid::int8 AS wanted FROM pg_catalog.pg_locks
            WHERE locktype = 'advisory' AND objsubid = 2 AND mode = 'ShareLock' AND pid <> pg_backend_pid()
                AND database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())""";

    enum Verdict {
        DEADLOCK,
        PUBLISHED,
        /** Another worker is looking for a deadlock at this moment. */
        BUSY
    }

    private final Lake lake;
    private final Set<AdvisoryLock> held = new HashSet<>();
    private @Nullable ServerTransaction transaction;

    ServerLocks(Lake lake) {
        this.lake = lake;
    }

    boolean tryTake(AdvisoryLock lock) {
        boolean taken = inServer(server -> attempt(server, call("pg_try_advisory_lock", lock)));
        if (taken) {
            held.add(lock);
        }
        return taken;
    }

    void release(Collection<AdvisoryLock> locks) {
        locks.forEach(held::remove);
        undo(locks.stream().map(lock -> call("pg_advisory_unlock", lock)).toList());
    }

    /** Workers look one at a time, so that of those in a deadlock only the last to look finds it. */
    Verdict publishUnless(List<Waits.Edge> edges, Predicate<List<Waits.Edge>> deadlocked) {
        long turn = ServerTransaction.key(lake, "deadlock check");
        return inServer(server -> {
            if (!attempt(server, "pg_try_advisory_lock(%d)".formatted(turn))) {
                return Verdict.BUSY;
            }
            try {
                if (deadlocked.test(server.ask(OTHERS_WAITS).stream()
                        .map(row -> new Waits.Edge(Long.parseLong(row.getFirst()), Long.parseLong(row.getLast())))
                        .toList())) {
                    return Verdict.DEADLOCK;
                }
                attempt(server, String.join(" AND ", calls("pg_try_advisory_lock_shared", edges)));
                return Verdict.PUBLISHED;
            } finally {
                server.run("SELECT pg_advisory_unlock(%d)".formatted(turn));
            }
        });
    }

    void withdraw(List<Waits.Edge> edges) {
        undo(calls("pg_advisory_unlock_shared", edges));
    }

    /** Gives the connection back if nothing is held. */
    void rest() {
        if (held.isEmpty()) {
            disconnect();
        }
    }

    private static List<String> calls(String function, List<Waits.Edge> edges) {
        return edges.stream()
                .map(edge -> "%s(%d, %d)".formatted(function, edge.held(), edge.wanted()))
                .toList();
    }

    private String call(String function, AdvisoryLock lock) {
        return "%s%s('%d'::int8)".formatted(function, lock.shared() ? "_shared" : "", key(lake, lock));
    }

    static long key(Lake lake, AdvisoryLock lock) {
        return ServerTransaction.key(lake, (lock.pair() ? "advisory pair " : "advisory ") + lock.key());
    }

    private static boolean attempt(ServerTransaction server, String condition) {
        server.run(ATTEMPT.formatted(condition));
        String answer = server.ask("SELECT current_setting('lakegate.answer') AS answer")
                .getFirst()
                .getFirst();
        if (!answer.equals("true") && !answer.equals("false")) {
            throw new SqlException(SqlState.OUT_OF_MEMORY, "the catalog server gives no advisory lock: " + answer);
        }
        return answer.equals("true");
    }

    /** It never fails: a connection that is lost has lost its locks too. */
    private void undo(List<String> calls) {
        if (transaction != null && !calls.isEmpty()) {
            try {
                transaction.run(calls.stream().collect(joining("; SELECT ", "SELECT ", "")));
            } catch (EngineException e) {
                lost();
            }
        }
    }

    private <T> T inServer(Function<ServerTransaction, T> work) {
        if (transaction != null) {
            try {
                return work.apply(transaction);
            } catch (EngineException e) {
                lost();
            }
        }
        ServerTransaction server = ServerTransaction.begin(lake);
        transaction = server;
        try {
            for (AdvisoryLock lock : held) {
                if (!attempt(server, call("pg_try_advisory_lock", lock))) {
                    LOG.error(
                            "Another worker took the advisory lock {} while the catalog was out of reach", lock.key());
                }
            }
            return work.apply(server);
        } catch (EngineException e) {
            lost();
            throw e;
        }
    }

    private void lost() {
        LOG.warn("The connection that holds advisory locks in the catalog has failed");
        disconnect();
    }

    private void disconnect() {
        if (transaction != null) {
            transaction.close();
            transaction = null;
        }
    }
}
