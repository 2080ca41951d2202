package io.lakegate.worker.lock;

import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.AdvisoryLock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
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
            DO $$BEGIN PERFORM set_config('lakegate.answer', ($1)::text, true);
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
    Verdict publishUnlessDeadlocked(List<Waits.Edge> edges, List<Waits.Edge> inThisWorker) {
        Sql turn = number(ServerTransaction.key(lake, "deadlock check"));
        return inServer(server -> {
            if (!attempt(server, Sql.of("pg_try_advisory_lock($1)", turn))) {
                return Verdict.BUSY;
            }
            try {
                List<Waits.Edge> others = new ArrayList<>(inThisWorker);
                server.ask(Sql.of(OTHERS_WAITS))
                        .forEach(row -> others.add(new Waits.Edge(row.number(0), row.number(1))));
                if (Waits.isDeadlock(edges, others)) {
                    return Verdict.DEADLOCK;
                }
                attempt(server, Sql.join(" AND ", calls("pg_try_advisory_lock_shared", edges)));
                return Verdict.PUBLISHED;
            } finally {
                server.run(Sql.of("SELECT pg_advisory_unlock($1)", turn));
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

    private static List<Sql> calls(String function, List<Waits.Edge> edges) {
        return edges.stream()
                .map(edge -> Sql.of("$1($2, $3)", Sql.word(function), number(edge.held()), number(edge.wanted())))
                .toList();
    }

    private Sql call(String function, AdvisoryLock lock) {
        return Sql.of(
                "$1('$2'::int8)", Sql.word(lock.shared() ? function + "_shared" : function), number(key(lake, lock)));
    }

    static long key(Lake lake, AdvisoryLock lock) {
        return ServerTransaction.key(lake, (lock.pair() ? "advisory pair " : "advisory ") + lock.key());
    }

    private static boolean attempt(ServerTransaction server, Sql condition) {
        server.run(Sql.of(ATTEMPT, condition));
        Rows result = server.ask(Sql.of("SELECT current_setting('lakegate.answer') AS answer"));
        String answer = result.getFirst().text(0);
        if (!answer.equals("true") && !answer.equals("false")) {
            throw SqlState.OUT_OF_MEMORY.error("the catalog server gives no advisory lock: " + answer);
        }
        return answer.equals("true");
    }

    /** It never fails: a connection that is lost has lost its locks too. */
    private void undo(List<Sql> calls) {
        if (transaction != null && !calls.isEmpty()) {
            try {
                transaction.run(Sql.join("; ", calls, call -> Sql.of("SELECT $1", call)));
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
