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
import java.util.function.Supplier;
import java.util.stream.Stream;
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
    /** A shorter wait is not worth a notice, and would give away that a session was parked. */
    public static final Duration NOTICE_AFTER = Duration.ofMillis(500);

    private static final Logger LOG = LoggerFactory.getLogger(WorkerPool.class);
    private static final Duration HEALTH_INTERVAL = Duration.ofSeconds(1);
    private static final Duration HEALTH_TIME_LIMIT = Duration.ofSeconds(15);
    private static final Duration STABLE_AFTER = Duration.ofSeconds(10);

    /** So that a short queue timeout, meant for a full pool, does not refuse every client that finds it cold. */
    private static final Duration START_GRACE = Duration.ofSeconds(10);

    /** Blocks until a worker takes sessions, or throws. It may send notices to those who wait. */
    @FunctionalInterface
    public interface Starter {
        /** A worker that only jobs wait for is not {@code forSessions}, and must not create or migrate the lake. */
        WorkerProcess start(boolean forSessions, Consumer<SqlException> notices);
    }

    private record Waiter(CompletableFuture<WorkerLease> lease, Consumer<SqlException> notices, long since) {
        void grant(WorkerLease granted) {
            if (!lease.complete(granted)) {
                granted.close();
            }
        }
    }

    private final String tenant;
    private final TenantConfig.Workers limits;
    private final int min;
    private final int max;
    private final Supplier<Duration> queueTimeout;
    private final boolean sharesCatalog;
    private final long maxResident;
    private final CompletableFuture<Void> vacated = new CompletableFuture<>();
    private boolean vacating;
    private boolean hasSuccessor;
    private final Starter starter;
    private final ScheduledExecutorService timers;
    private final PoolMetrics metrics;
    private final Refusals refusals;
    private final List<PooledWorker> workers = new ArrayList<>();
    private final SequencedSet<Waiter> queue = new LinkedHashSet<>();
    private final List<Waiter> jobs = new ArrayList<>();
    private final Backoff backoff = new Backoff();
    private final CompletableFuture<Void> emptied = new CompletableFuture<>();
    private @Nullable Thread starting;

    /** What the start under way has last said of itself, for clients that come later. */
    private @Nullable SqlException startNotice;

    private @Nullable Future<?> retry;
    private final Crowding crowding = new Crowding();
    private boolean crowdingCheckDue;
    private boolean started;
    private boolean closed;

    public WorkerPool(
            TenantConfig config,
            Supplier<Duration> queueTimeout,
            Starter starter,
            ScheduledExecutorService timers,
            MeterRegistry registry) {
        this.tenant = config.name() + (config.readOnly() ? "/replica" : "");
        this.limits = config.workers();
        this.max = config.catalog().isShared() ? limits.max() : 1;
        this.min = Math.min(limits.min(), max);
        this.queueTimeout = queueTimeout;
        this.sharesCatalog = config.catalog().isShared();
        this.maxResident = WorkerBudget.maxResident(limits);
        this.starter = starter;
        this.timers = timers;
        this.metrics = new PoolMetrics(registry, tenant);
        this.refusals = new Refusals(tenant, (long) max * limits.sessions());
    }

    /** Brings the pool up to its minimum, in the background. */
    public void start() {
        if (max < limits.max()) {
            LOG.warn("tenant {} gets one worker, not {}: a catalog file admits one process", tenant, limits.max());
        }
        synchronized (this) {
            started = true;
        }
        metrics.watch(
                this::serving,
                this::sessions,
                this::waiting,
                () -> views().stream()
                        .mapToLong(worker -> worker.process().residentBytes().orElse(0L))
                        .sum(),
                this::copiedBytes);
        balance();
    }

    /** Fails with a {@link SqlException}. Cancelling the future leaves the queue. */
    public CompletableFuture<WorkerLease> acquire(Consumer<SqlException> notices) {
        Waiter waiter;
        SqlException notice;
        synchronized (this) {
            if (closed) {
                return CompletableFuture.failedFuture(refusals.shuttingDown());
            }
            PooledWorker free = queue.isEmpty() ? withRoom() : null;
            if (free != null) {
                return CompletableFuture.completedFuture(lease(free));
            }
            waiter = new Waiter(new CompletableFuture<>(), notices, System.nanoTime());
            queue.add(waiter);
            notice = startNotice;
        }
        if (notice != null) {
            notices.accept(notice);
        }
        expireAfter(queueTimeout.get(), waiter, true);
        var _ = timers.schedule(() -> explainWait(waiter), NOTICE_AFTER.toNanos(), NANOSECONDS);
        balance();
        return waiter.lease();
    }

    private void explainWait(Waiter waiter) {
        if (!waiter.lease().isDone() && sessions() >= refusals.capacity()) {
            waiter.notices().accept(refusals.waitingNotice());
        }
    }

    /** A worker for a job, which takes no session's place and waits for a start however long that takes. */
    public CompletableFuture<WorkerLease> acquireForJob(Consumer<SqlException> notices) {
        Waiter waiter = new Waiter(new CompletableFuture<>(), notices, System.nanoTime());
        synchronized (this) {
            if (closed) {
                return CompletableFuture.failedFuture(refusals.shuttingDown());
            }
            jobs.add(waiter);
        }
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
        SqlException doing;
        synchronized (this) {
            doing = startNotice;
            isFull = sessions() >= refusals.capacity();
        }
        if (!isFull && mayExtend) {
            expireAfter(START_GRACE, waiter, false);
            return;
        }
        SqlException refusal = isFull ? refusals.full() : refusals.noWorker(doing);
        if (waiter.lease().completeExceptionally(refusal)) {
            metrics.queueTimeouts.increment();
        }
    }

    private void balance() {
        List<Runnable> grants = new ArrayList<>();
        synchronized (this) {
            for (PooledWorker free = withRoom(); free != null && !queue.isEmpty(); free = withRoom()) {
                Waiter waiter = queue.removeFirst();
                WorkerLease lease = lease(free);
                grants.add(() -> grant(waiter, lease));
            }
            workers.stream().filter(PooledWorker::isServing).findFirst().ifPresent(worker -> {
                for (Waiter job : jobs) {
                    WorkerLease lease = leaseForJob(worker);
                    grants.add(() -> job.grant(lease));
                }
                jobs.clear();
            });
            finishDrains();
            if (closed && starting == null && workers.isEmpty()) {
                emptied.complete(null);
            } else if (!closed
                    && starting == null
                    && workers.stream()
                                    .filter(worker -> !sharesCatalog || !worker.isDraining())
                                    .count()
                            < max
                    && (isWantedForSessions() || !jobs.isEmpty())) {
                startWhenDue();
            }
            if (starting == null && !queue.isEmpty() && serving() > 0) {
                makeRoom();
            }
        }
        grants.forEach(Runnable::run);
    }

    /** A pool that is being vacated keeps its empty workers, for the jobs that its tenant runs as it stops. */
    private void finishDrains() {
        if (vacating
                && starting == null
                && workers.stream().allMatch(worker -> worker.isDraining() && worker.sessions() == 0)) {
            vacated.complete(null);
        }
        for (PooledWorker worker : vacating ? List.<PooledWorker>of() : workers) {
            if (worker.isDraining() && worker.isServing() && worker.sessions() == 0 && !worker.hasJobs()) {
                LOG.info(
                        "tenant {}: worker {} is recycled",
                        tenant,
                        worker.process().pid());
                metrics.recycles.increment();
                worker.stop();
            }
        }
    }

    private synchronized void drain(PooledWorker worker) {
        if (worker.drain(vacating ? hasSuccessor : sharesCatalog)) {
            crowding.askAllBack(worker.process());
        }
    }

    /**
     * Starts no more workers for sessions, and moves those that it has off theirs. The future completes when none is left.
     *
     * @param successorServes whether they have somewhere to go before that
     */
    public CompletableFuture<Void> vacate(boolean successorServes) {
        synchronized (this) {
            vacating = true;
            hasSuccessor = successorServes;
            workers.forEach(this::drain);
        }
        if (successorServes) {
            waiters().forEach(waiter -> waiter.lease().completeExceptionally(refusals.shuttingDown()));
        }
        balance();
        return vacated;
    }

    private void makeRoom() {
        crowding.makeRoom(queue.size());
        if (!crowdingCheckDue) {
            crowdingCheckDue = true;
            var _ = timers.schedule(this::checkCrowding, Crowding.CHECK_INTERVAL.toNanos(), NANOSECONDS);
        }
    }

    private void checkCrowding() {
        synchronized (this) {
            crowdingCheckDue = false;
        }
        balance();
    }

    private void grant(Waiter waiter, WorkerLease lease) {
        metrics.queueWaits.record(System.nanoTime() - waiter.since(), NANOSECONDS);
        waiter.grant(lease);
    }

    private WorkerLease lease(PooledWorker worker) {
        worker.sessionBegan();
        WorkerLease lease = new WorkerLease(worker.process(), ended -> {
            synchronized (this) {
                crowding.remove(ended);
                worker.sessionEnded();
            }
            balance();
        });
        crowding.add(lease);
        return lease;
    }

    private WorkerLease leaseForJob(PooledWorker worker) {
        worker.jobBegan();
        return new WorkerLease(worker.process(), _ -> {
            synchronized (this) {
                worker.jobEnded();
            }
        });
    }

    private boolean isWantedForSessions() {
        return !vacating && (!queue.isEmpty() || (started && serving() < min));
    }

    private void startWhenDue() {
        if (retry != null) {
            retry.cancel(false);
        }
        long wait = backoff.remainingNanos(System.nanoTime(), !queue.isEmpty() || !jobs.isEmpty());
        if (wait > 0) {
            retry = timers.schedule(this::balance, wait, NANOSECONDS);
        } else {
            boolean forSessions = isWantedForSessions();
            starting = Thread.ofVirtual().name("start-" + tenant).start(() -> startWorker(forSessions));
        }
    }

    private void startWorker(boolean forSessions) {
        long began = System.nanoTime();
        try {
            PooledWorker worker = new PooledWorker(starter.start(forSessions, this::announce));
            Duration took = Duration.ofNanos(System.nanoTime() - began);
            metrics.starts.record(took);
            LOG.info(
                    "tenant {}: worker {} is ready after {} ms",
                    tenant,
                    worker.process().pid(),
                    took.toMillis());
            admit(worker);
        } catch (SqlException e) {
            startFailed(e, forSessions);
        } catch (RuntimeException e) {
            LOG.error("tenant {}: starting a worker failed unexpectedly", tenant, e);
            startFailed(new SqlException(SqlState.INTERNAL_ERROR, "cannot start a worker: " + e, e), forSessions);
        }
        balance();
    }

    private void announce(SqlException notice) {
        List<Waiter> waiting;
        synchronized (this) {
            startNotice = notice;
            waiting = waiters();
        }
        waiting.forEach(waiter -> waiter.notices().accept(notice));
    }

    private synchronized void admit(PooledWorker worker) {
        startNotice = null;
        starting = null;
        workers.add(worker);
        if (closed) {
            worker.stop();
        }
        Thread.startVirtualThread(() -> watch(worker));
        var _ = worker.process().exited().thenAccept(status -> exited(worker, status));
    }

    private void startFailed(SqlException failure, boolean forSessions) {
        LOG.warn("tenant {}: {}", tenant, failure.getMessage());
        metrics.startFailures.increment();
        List<Waiter> refused = List.of();
        synchronized (this) {
            startNotice = null;
            starting = null;
            backoff.failed(System.nanoTime());
            // While other workers serve, a session may still come free on one of them.
            if (serving() == 0) {
                refused = forSessions ? waiters() : List.copyOf(jobs);
                refused.forEach(queue::remove);
                jobs.clear();
            }
        }
        refused.forEach(waiter -> waiter.lease().completeExceptionally(failure));
    }

    private void watch(PooledWorker worker) {
        long stableAtCheck = STABLE_AFTER.dividedBy(HEALTH_INTERVAL);
        try {
            for (long checks = 0; staysOn(worker, checks == stableAtCheck); checks++) {
                worker.process().ask(new ControlRequest.Ping(), HEALTH_TIME_LIMIT);
                worker.count(worker.process().report().join(), metrics);
                drainIfDue(worker);
                Thread.sleep(HEALTH_INTERVAL);
            }
        } catch (IOException | InterruptedException e) {
            synchronized (this) {
                if (worker.isServing()) {
                    LOG.error(
                            "tenant {}: worker {} is unhealthy: {}",
                            tenant,
                            worker.process().pid(),
                            e.getMessage());
                    worker.process().kill();
                }
            }
        }
    }

    private void drainIfDue(PooledWorker worker) {
        // A limit below a new worker's size would otherwise have workers start without end.
        boolean isWorn = worker.saysItIsWorn()
                || worker.isOlderThan(limits.maxAge())
                || (worker.isOlderThan(STABLE_AFTER)
                        && worker.process().residentBytes().orElse(0L) > maxResident);
        synchronized (this) {
            if (isWorn || vacating || worker.isDraining()) {
                drain(worker);
            }
        }
        balance();
    }

    private synchronized boolean staysOn(PooledWorker worker, boolean hasProvedStable) {
        if (hasProvedStable) {
            backoff.reset();
        }
        if (worker.isIdleFor(limits.idleTimeout()) && worker.isServing() && serving() > min) {
            LOG.info(
                    "tenant {}: worker {} is idle and retires",
                    tenant,
                    worker.process().pid());
            metrics.retirements.increment();
            worker.stop();
        }
        return worker.isServing();
    }

    private void exited(PooledWorker worker, int status) {
        synchronized (this) {
            workers.remove(worker);
            if (!worker.isStopping()) {
                LOG.error(
                        "tenant {}: worker {} died with status {}",
                        tenant,
                        worker.process().pid(),
                        status);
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
            workers.forEach(PooledWorker::stop);
            if (starting != null) {
                starting.interrupt();
            }
        }
        waiters().forEach(waiter -> waiter.lease().completeExceptionally(refusals.shuttingDown()));
        balance();
        return emptied;
    }

    /** Ends the running workers at once, with their sessions. The future completes when they have exited. */
    public synchronized CompletableFuture<Void> killWorkers() {
        workers.forEach(worker -> worker.process().kill());
        return CompletableFuture.allOf(
                workers.stream().map(worker -> worker.process().exited()).toArray(CompletableFuture<?>[]::new));
    }

    private @Nullable PooledWorker withRoom() {
        for (PooledWorker worker : workers) {
            if (worker.isServing() && !worker.isDraining() && worker.sessions() < limits.sessions()) {
                return worker;
            }
        }
        return null;
    }

    public synchronized List<WorkerView> views() {
        return workers.stream().map(worker -> worker.view(tenant)).toList();
    }

    public synchronized boolean isStarting() {
        return starting != null;
    }

    public synchronized int serving() {
        return (int) workers.stream().filter(PooledWorker::isServing).count();
    }

    private synchronized long copiedBytes() {
        return workers.stream().mapToLong(PooledWorker::copiedBytes).sum();
    }

    private synchronized int sessions() {
        return workers.stream()
                .filter(PooledWorker::isServing)
                .mapToInt(PooledWorker::sessions)
                .sum();
    }

    private synchronized int waiting() {
        return queue.size();
    }

    private synchronized List<Waiter> waiters() {
        return Stream.concat(queue.stream(), jobs.stream()).toList();
    }
}
