package io.lakegate.gateway.relay;

import io.lakegate.config.Config;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.cancel.CancelKey;
import io.lakegate.gateway.cancel.CancelRelay;
import io.lakegate.gateway.control.SqlLogins;
import io.lakegate.gateway.net.Transport;
import io.lakegate.gateway.tenant.Tenants;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.codec.FrameDecoder;
import io.lakegate.protocol.link.WorkerStatus;
import io.lakegate.protocol.message.FrontendMessage;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelOption;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every session of this gateway, by the process ID that its client was given. Safe to use from any thread. */
public final class Sessions {
    private static final Logger LOG = LoggerFactory.getLogger(Sessions.class);
    private static final Duration TIME_FOR_LAST_WORDS = Duration.ofSeconds(1);

    private final Supplier<Config> config;
    private final ConnectionLimits connectionLimits = new ConnectionLimits();
    private final Tenants tenants;
    private final SqlLogins sqlLogins;
    private final Transport transport;
    private final MeterRegistry registry;
    private final Map<Integer, Session> byPid = new ConcurrentHashMap<>();
    private final Map<String, TenantSessions> homes = new ConcurrentHashMap<>();
    private final Map<String, RunQueue> userQueues = new ConcurrentHashMap<>();
    private final CancelRelay relay;
    private volatile boolean draining;

    public Sessions(
            Supplier<Config> config,
            Tenants tenants,
            SqlLogins sqlLogins,
            Transport transport,
            MeterRegistry registry) {
        this.sqlLogins = sqlLogins;
        this.config = config;
        this.tenants = tenants;
        this.transport = transport;
        this.registry = registry;
        this.relay = new CancelRelay(config, registry);
    }

    /** Throws what a new client is told, if the gateway is shutting down. */
    public void checkAccepting() {
        if (draining) {
            throw new SqlException(SqlState.CANNOT_CONNECT_NOW, "the database system is shutting down");
        }
    }

    /**
     * Takes over a client that has logged in, or throws the reason not to. Call it on the client's event loop, with
     * a pipeline that ends in a {@link FrameDecoder} and {@code login}. Both are replaced.
     */
    public void open(Channel client, Admission admission, ChannelHandler login) {
        Session session = register(client, admission);
        client.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
        client.pipeline().replace(login, null, new ClientSide(session));
        session.advance();
        client.pipeline().replace(FrameDecoder.class, null, new FrameDecoder(this::checkHeader));
    }

    private synchronized Session register(Channel client, Admission admission) {
        checkAccepting();
        Config now = config.get();
        if (!admission.holdsIn(now, sqlLogins)) {
            throw Admission.withdrawn();
        }
        connectionLimits.take(admission, now, sqlLogins);
        CancelKey key;
        do {
            key = CancelKey.random(admission.tenant());
        } while (byPid.containsKey(key.pid()));
        int pid = key.pid();
        Session session = new Session(pid, key.secret(), admission, client, home(admission.tenant()));
        byPid.put(pid, session);
        relay.offer(now.tenants().get(admission.tenant()), key, () -> signal(pid, false), session.gone());
        var _ = session.gone().thenRun(() -> {
            connectionLimits.leave(admission);
            byPid.remove(pid);
        });
        return session;
    }

    private TenantSessions home(String tenant) {
        return homes.computeIfAbsent(
                tenant,
                name -> new TenantSessions(
                        name,
                        tenants,
                        config,
                        transport,
                        new RunQueue("tenant", name, maxRunning(name)),
                        new SessionMeters(registry, name),
                        new QueryLog(),
                        new AtomicBoolean(),
                        this));
    }

    /** Only the file's users have limits of their own. They count over all tenants. */
    Optional<RunQueue> queueOf(Admission who) {
        return who.entryIn(config.get())
                .map(user -> userQueues.computeIfAbsent(
                        user.name(),
                        name -> new RunQueue("user", name, user.limits().maxRunning())));
    }

    private int maxRunning(String name) {
        TenantConfig tenant = config.get().tenants().get(name);
        return tenant == null ? Integer.MAX_VALUE : tenant.limits().maxRunning();
    }

    private void checkHeader(char kind, int length) {
        if (FrontendMessage.KINDS.indexOf(kind) < 0) {
            throw new SqlException(SqlState.PROTOCOL_VIOLATION, "invalid frontend message type " + (int) kind);
        }
        int limit = config.get().limits().maxMessageSize();
        if (length > limit) {
            throw new SqlException(
                            SqlState.PROTOCOL_VIOLATION,
                            "invalid message length: %d bytes is over the limit of %d".formatted(length, limit))
                    .withHint("Send less at a time, or raise limits.max_message_size.");
        }
    }

    /** Stops what the session with this key is running, on any gateway. Completes once that is passed on, or given up. */
    public CompletableFuture<Void> cancel(CancelKey key, InetAddress from) {
        Session session = byPid.get(key.pid());
        return session != null && session.hasSecret(key.secret())
                ? CompletableFuture.runAsync(session::cancel, session.loop())
                : relay.pass(key, from);
    }

    /** Cancels a session's statement, or ends the session. It blocks briefly, and is false if there is none. */
    public boolean signal(int pid, boolean terminates) {
        Session session = byPid.get(pid);
        if (session != null) {
            CompletableFuture.runAsync(terminates ? session::shutDown : session::cancel, session.loop())
                    .join();
        }
        return session != null;
    }

    public Optional<Admission> admissionOf(int pid) {
        return Optional.ofNullable(byPid.get(pid)).map(Session::admission);
    }

    /** The oldest first. It blocks, briefly even if a worker hangs. */
    public List<SessionView> views(Predicate<Admission> wanted) {
        List<Session> chosen = byPid.values().stream()
                .filter(session -> wanted.test(session.admission()))
                .toList();
        List<CompletableFuture<WorkerStatus>> reports = chosen.stream()
                .map(session -> session.admission().tenant())
                .distinct()
                .flatMap(name -> tenants.named(name).stream())
                .flatMap(tenant -> tenant.workers().stream())
                .map(worker -> worker.process().report())
                .toList();
        Map<Integer, WorkerStatus.Running> running = new HashMap<>();
        reports.forEach(report -> report.join().running().forEach(one -> running.put(one.pid(), one)));
        return chosen.stream()
                .map(session -> CompletableFuture.supplyAsync(session::view, session.loop()))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .filter(view -> !view.state().equals("ended"))
                .map(view -> view.state().equals("active") ? view.with(running.get(view.pid())) : view)
                .sorted(Comparator.comparing(SessionView::connected))
                .toList();
    }

    public List<QueryLog.Entry> slowQueries() {
        return homes.values().stream()
                .flatMap(tenantSessions -> tenantSessions.log().slow().stream())
                .toList();
    }

    public int count(String tenant) {
        return connectionLimits.takenIn(tenant);
    }

    public SessionMeters.Totals totals(String tenant) {
        return home(tenant).meters().totals();
    }

    /** While a tenant is paused, its transactions may finish, and statements outside them wait. */
    public void setPaused(String tenant, boolean paused) {
        home(tenant).paused().set(paused && !draining);
        each(session -> session.admission().tenant().equals(tenant), Session::advance);
    }

    public boolean isPaused(String tenant) {
        return home(tenant).paused().get();
    }

    /** After a reload: applies the new limits, and ends the sessions whose right is gone. */
    public synchronized void reconsider() {
        Config now = config.get();
        homes.forEach((name, tenantSessions) -> {
            tenantSessions.queue().setLimit(maxRunning(name));
            tenantSessions.paused().compareAndSet(!now.tenants().containsKey(name), false);
        });
        tenants.all()
                .forEach(tenant ->
                        tenant.workers().forEach(worker -> worker.process().shareAccounts(config, tenant.name())));
        now.users()
                .forEach((name, user) -> Optional.ofNullable(userQueues.get(name))
                        .ifPresent(queue -> queue.setLimit(user.limits().maxRunning())));
        endWithdrawn();
    }

    /** Ends the sessions whose user has lost the right to them. */
    public synchronized void endWithdrawn() {
        Config now = config.get();
        each(session -> !session.admission().holdsIn(now, sqlLogins), session -> session.end(Admission.withdrawn()));
    }

    private void each(Predicate<Session> wanted, Consumer<Session> action) {
        byPid.values().stream().filter(wanted).forEach(session -> session.loop().execute(() -> action.accept(session)));
    }

    /** Refuses new sessions, ends each as it falls idle, and ends the rest at the deadline. Blocks until then. */
    public void drain(Duration deadline) {
        synchronized (this) {
            draining = true;
        }
        each(_ -> true, Session::endWhenIdle);
        awaitNone(deadline);
        if (!byPid.isEmpty()) {
            LOG.warn("Ending the sessions still at work after limits.drain_timeout: {}", byPid.size());
            each(_ -> true, Session::shutDown);
            awaitNone(TIME_FOR_LAST_WORDS);
        }
    }

    private void awaitNone(Duration limit) {
        CompletableFuture.allOf(byPid.values().stream().map(Session::gone).toArray(CompletableFuture[]::new))
                .completeOnTimeout(null, limit.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        // A session's own removal may run after the callback that woke this thread.
        byPid.values().removeIf(session -> session.gone().isDone());
    }
}
