package io.lakegate.gateway.pool;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lakegate.config.TenantConfig;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.ControlRequest;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One tenant's workers, and the queue of clients for their sessions.
 *
 * <p>Every event changes the state under the pool's lock and then calls {@link #balance}, which does whatever is now
 * due. Nothing waits under the lock, and clients' futures complete outside it.
 *
 * <p>The oldest worker with room gets the next session, which lets the newer ones fall idle. One worker starts at a
 * time, so clients that arrive together share one start and one failure. A worker counts against the maximum until its
 * process has gone, so a catalog file never has two.
 */
public final class WorkerPool {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerPool.class);
    private static final Duration HEALTH_INTERVAL = Duration.ofSeconds(1);
    private static final Duration HEALTH_TIME_LIMIT = Duration.ofSeconds(15);
    private static final Duration STABLE_AFTER = Duration.ofSeconds(10);

    /** So that a short queue timeout, meant for a full pool, does not refuse every client that finds it cold. */
    private static final Duration START_GRACE = Duration.ofSeconds(10);

    private record Waiter(CompletableFuture<WorkerLease> lease, Consumer<SqlException> notices, long since) {}

    private static final class Member {
        final WorkerProcess process;
        int sessions;
        long idleSince = System.nanoTime();
        boolean stopping;

        Member(WorkerProcess process) {
            this.process = process;
        }

        boolean isServing() {
            return !stopping && process.isLinked();
        }
    }

    private final String tenant;
    private final TenantConfig.Workers limits;
    private final int min;
    private final int max;
    private final Duration queueTimeout;
    private final Function<Consumer<SqlException>, WorkerProcess> starter;
    private final ScheduledExecutorService timers;
    private final PoolMetrics metrics;
    private final List<Member> members = new ArrayList<>();
    private final SequencedSet<Waiter> queue = new LinkedHashSet<>();
    private final Backoff backoff = new Backoff();
    private final CompletableFuture<Void> emptied = new CompletableFuture<>();
    private @Nullable Thread starting;
    private @Nullable Future<?> retry;
    private boolean closed;

    /** The starter blocks until a worker takes sessions, or throws. It may send notices to the waiting clients. */
    public WorkerPool(
            TenantConfig config,
            Duration queueTimeout,
            Function<Consumer<SqlException>, WorkerProcess> starter,
            ScheduledExecutorService timers,
            MeterRegistry registry) {
        this.tenant = config.name();
        this.limits = config.workers();
        this.max = config.catalog().isShared() ? limits.max() : 1;
        this.min = Math.min(limits.min(), max);
        this.queueTimeout = queueTimeout;
        this.starter = starter;
        this.timers = timers;
        this.metrics = new PoolMetrics(registry, tenant);
    }

    /** Brings the pool up to its minimum, in the background. */
    public void start() {
        if (max < limits.max()) {
            LOG.warn("tenant {} gets one worker, not {}: a catalog file admits one process", tenant, limits.max());
        }
        metrics.watch(this::serving, this::sessions, this::waiting);
        balance();
    }

    /** Fails with a {@link SqlException}. Cancelling the future leaves the queue. */
    public CompletableFuture<WorkerLease> acquire(Consumer<SqlException> notices) {
        Waiter waiter;
        boolean isFull;
        synchronized (this) {
            if (closed) {
                return CompletableFuture.failedFuture(shuttingDown());
            }
            Member free = queue.isEmpty() ? withRoom() : null;
            if (free != null) {
                return CompletableFuture.completedFuture(lease(free));
            }
            waiter = new Waiter(new CompletableFuture<>(), notices, System.nanoTime());
            queue.add(waiter);
            isFull = (long) sessions() + queue.size() > capacity();
        }
        if (isFull) {
            notices.accept(new SqlException(SqlState.SUCCESSFUL_COMPLETION, atLimit() + "; waiting for one to end"));
        }
        expireAfter(queueTimeout, waiter, true);
        balance();
        return waiter.lease();
    }

    private void expireAfter(Duration delay, Waiter waiter, boolean mayExtend) {
        Future<?> timer = timers.schedule(() -> expire(waiter, mayExtend), delay.toNanos(), NANOSECONDS);
        var _ = waiter.lease().whenComplete((_, _) -> {
            timer.cancel(false);
            synchronized (this) {
                queue.remove(waiter);
            }
        });
    }

    private void expire(Waiter waiter, boolean mayExtend) {
        boolean isFull;
        synchronized (this) {
            isFull = sessions() >= capacity();
        }
        if (!isFull && mayExtend) {
            expireAfter(START_GRACE, waiter, false);
            return;
        }
        SqlException refusal = isFull
                ? new SqlException(SqlState.TOO_MANY_CONNECTIONS, atLimit())
                        .withDetail("No session ended within limits.queue_timeout.")
                        .withHint("Raise workers.sessions for this tenant, or workers.max on a PostgreSQL catalog.")
                : new SqlException(
                                SqlState.CANNOT_CONNECT_NOW,
                                "no worker for tenant \"%s\" was ready in time".formatted(tenant))
                        .withHint("Its catalog may be slow or locked. See the gateway's log, and try again.");
        if (waiter.lease().completeExceptionally(refusal)) {
            metrics.queueTimeouts.increment();
        }
    }

    private void balance() {
        List<Runnable> grants = new ArrayList<>();
        synchronized (this) {
            for (Member free = withRoom(); free != null && !queue.isEmpty(); free = withRoom()) {
                Waiter waiter = queue.removeFirst();
                WorkerLease lease = lease(free);
                grants.add(() -> grant(waiter, lease));
            }
            if (closed && starting == null && members.isEmpty()) {
                emptied.complete(null);
            } else if (!closed && starting == null && members.size() < max && (!queue.isEmpty() || serving() < min)) {
                startWhenDue();
            }
        }
        grants.forEach(Runnable::run);
    }

    private void grant(Waiter waiter, WorkerLease lease) {
        metrics.queueWaits.record(System.nanoTime() - waiter.since(), NANOSECONDS);
        if (!waiter.lease().complete(lease)) {
            lease.close();
        }
    }

    private WorkerLease lease(Member member) {
        member.sessions++;
        return new WorkerLease(member.process, () -> {
            synchronized (this) {
                member.sessions--;
                member.idleSince = System.nanoTime();
            }
            balance();
        });
    }

    private void startWhenDue() {
        if (retry != null) {
            retry.cancel(false);
        }
        long wait = backoff.remainingNanos(System.nanoTime(), !queue.isEmpty());
        if (wait > 0) {
            retry = timers.schedule(this::balance, wait, NANOSECONDS);
        } else {
            starting = Thread.ofVirtual().name("start-" + tenant).start(this::startWorker);
        }
    }

    private void startWorker() {
        long began = System.nanoTime();
        try {
            Member member = new Member(
                    starter.apply(notice -> waiters().forEach(w -> w.notices().accept(notice))));
            Duration took = Duration.ofNanos(System.nanoTime() - began);
            metrics.starts.record(took);
            LOG.info("tenant {}: worker {} is ready after {} ms", tenant, member.process.pid(), took.toMillis());
            admit(member);
        } catch (SqlException e) {
            startFailed(e);
        } catch (RuntimeException e) {
            LOG.error("tenant {}: starting a worker failed unexpectedly", tenant, e);
            startFailed(new SqlException(SqlState.INTERNAL_ERROR, "cannot start a worker: " + e, e));
        }
        balance();
    }

    private synchronized void admit(Member member) {
        starting = null;
        members.add(member);
        if (closed) {
            stop(member);
        }
        Thread.startVirtualThread(() -> watch(member));
        var _ = member.process.exited().thenAccept(status -> exited(member, status));
    }

    private void startFailed(SqlException failure) {
        LOG.warn("tenant {}: {}", tenant, failure.getMessage());
        metrics.startFailures.increment();
        List<Waiter> refused = List.of();
        synchronized (this) {
            starting = null;
            backoff.failed(System.nanoTime());
            // While other workers serve, a session may still come free on one of them.
            if (serving() == 0) {
                refused = waiters();
                queue.clear();
            }
        }
        refused.forEach(waiter -> waiter.lease().completeExceptionally(failure));
    }

    private void watch(Member member) {
        long stableAtCheck = STABLE_AFTER.dividedBy(HEALTH_INTERVAL);
        try {
            for (long checks = 0; staysOn(member, checks == stableAtCheck); checks++) {
                member.process.ask(new ControlRequest.Ping(), HEALTH_TIME_LIMIT);
                Thread.sleep(HEALTH_INTERVAL);
            }
        } catch (IOException | InterruptedException e) {
            synchronized (this) {
                if (member.isServing()) {
                    LOG.error("tenant {}: worker {} is unhealthy: {}", tenant, member.process.pid(), e.getMessage());
                    member.process.kill();
                }
            }
        }
    }

    private synchronized boolean staysOn(Member member, boolean hasProvedStable) {
        if (hasProvedStable) {
            backoff.reset();
        }
        boolean isIdle = member.sessions == 0
                && System.nanoTime() - member.idleSince >= limits.idleTimeout().toNanos();
        if (isIdle && member.isServing() && serving() > min) {
            LOG.info("tenant {}: worker {} is idle and retires", tenant, member.process.pid());
            metrics.retirements.increment();
            stop(member);
        }
        return member.isServing();
    }

    private static void stop(Member member) {
        member.stopping = true;
        member.process.stop();
    }

    private void exited(Member member, int status) {
        synchronized (this) {
            members.remove(member);
            if (!member.stopping) {
                LOG.error("tenant {}: worker {} died with status {}", tenant, member.process.pid(), status);
                metrics.crashes.increment();
                backoff.failed(System.nanoTime());
            }
        }
        balance();
    }

    /** Refuses the waiting clients and stops the workers. The future completes when all have exited. */
    public CompletableFuture<Void> close() {
        synchronized (this) {
            closed = true;
            members.forEach(WorkerPool::stop);
            if (starting != null) {
                starting.interrupt();
            }
        }
        waiters().forEach(waiter -> waiter.lease().completeExceptionally(shuttingDown()));
        balance();
        return emptied;
    }

    private @Nullable Member withRoom() {
        for (Member member : members) {
            if (member.isServing() && member.sessions < limits.sessions()) {
                return member;
            }
        }
        return null;
    }

    private synchronized int serving() {
        return (int) members.stream().filter(Member::isServing).count();
    }

    private synchronized int sessions() {
        return members.stream()
                .filter(Member::isServing)
                .mapToInt(member -> member.sessions)
                .sum();
    }

    private synchronized int waiting() {
        return queue.size();
    }

    private synchronized List<Waiter> waiters() {
        return List.copyOf(queue);
    }

    private long capacity() {
        return (long) max * limits.sessions();
    }

    private String atLimit() {
        return "tenant \"%s\" is at its limit of %d sessions".formatted(tenant, capacity());
    }

    private static SqlException shuttingDown() {
        return new SqlException(SqlState.CANNOT_CONNECT_NOW, "the database system is shutting down");
    }
}
