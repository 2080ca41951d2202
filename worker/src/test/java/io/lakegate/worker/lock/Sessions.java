package io.lakegate.worker.lock;

import static org.assertj.core.api.Assertions.catchThrowable;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** Owners of locks, dealt out in turn to some workers, whose calls can be left waiting on threads of their own. */
final class Sessions implements AutoCloseable {
    final List<MemoryLockLogs.Link> links = new ArrayList<>();
    final List<Locks> workers = new ArrayList<>();
    private final List<Session> all = new ArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    /** @param sharing how many workers share a log. With zero, there is one worker and no log */
    Sessions(int sharing) {
        MemoryLockLogs logs = new MemoryLockLogs();
        Stream.generate(() -> logs.new Link()).limit(sharing).forEach(links::add);
        links.forEach(link -> workers.add(new Locks(link)));
        if (sharing == 0) {
            workers.add(new Locks());
        }
    }

    final class Session {
        final int pid = all.size() + 1;
        final Locks worker = workers.get(all.size() % workers.size());
        final Map<String, Long> settings = new HashMap<>(Map.of("lock_timeout", 0L, "deadlock_timeout", 60_000L));
        private final Semaphore waits = new Semaphore(0);
        private volatile boolean isCancelled;
        final LockOwner owner = worker.sessionOwner(pid, settings::get, this::check, waits::release);

        private void check() {
            if (isCancelled) {
                throw SqlState.QUERY_CANCELED.error("cancelled");
            }
        }

        void cancel() {
            isCancelled = true;
            owner.wake();
        }

        Grant lock(Lock... locks) {
            return owner.lock(List.of(locks));
        }

        /** Returns once it waits. If the wait fails, all its locks are released, as by a rollback. */
        Future<Grant> waitFor(Lock... locks) throws InterruptedException {
            waits.drainPermits();
            Future<Grant> grant = start(() -> {
                try {
                    return lock(locks);
                } catch (SqlException e) {
                    owner.releaseAll();
                    throw e;
                }
            });
            waits.acquire();
            return grant;
        }

        List<Integer> blockers() {
            return workers.getFirst().status(false).blockers().getOrDefault(pid, List.of());
        }
    }

    Session open() {
        Session session = new Session();
        all.add(session);
        return session;
    }

    <T> Future<T> start(Callable<T> work) {
        return threads.submit(work);
    }

    static Lock table(long oid, LockMode mode) {
        return new Lock(Space.RELATION, oid, mode, Ranges.ALL);
    }

    static Lock rows(long... ids) {
        return new Lock(Space.ROWS, 1, LockMode.FOR_UPDATE, Ranges.of(ids));
    }

    static SqlException failureOf(Future<?> call) {
        return (SqlException) catchThrowable(call::get).getCause();
    }

    @Override
    public void close() {
        all.forEach(Session::cancel);
        threads.close();
        workers.forEach(Locks::close);
    }
}
