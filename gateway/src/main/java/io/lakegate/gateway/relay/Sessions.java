package io.lakegate.gateway.relay;

import io.lakegate.config.Config;
import io.lakegate.gateway.net.Transport;
import io.lakegate.gateway.tenant.Tenant;
import io.lakegate.gateway.tenant.Tenants;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.codec.FrameDecoder;
import io.lakegate.protocol.message.FrontendMessage;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelOption;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Every session of this gateway, by the process ID that its client was given. Safe to use from any thread. */
public final class Sessions {
    private static final Logger LOG = LoggerFactory.getLogger(Sessions.class);
    private static final Duration TIME_FOR_LAST_WORDS = Duration.ofSeconds(1);

    private final Config.Limits limits;
    private final Seats seats;
    private final Tenants tenants;
    private final Transport transport;
    private final MeterRegistry registry;
    private final Map<Integer, Session> byPid = new ConcurrentHashMap<>();
    private final Map<String, Home> homes = new ConcurrentHashMap<>();
    private final SecureRandom random = new SecureRandom();
    private volatile boolean draining;
    private int lastPid;

    public Sessions(Config config, Tenants tenants, Transport transport, MeterRegistry registry) {
        this.limits = config.limits();
        this.seats = new Seats(config);
        this.tenants = tenants;
        this.transport = transport;
        this.registry = registry;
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
        seats.take(admission);
        do {
            lastPid = lastPid % Integer.MAX_VALUE + 1;
        } while (byPid.containsKey(lastPid));
        int pid = lastPid;
        Home home = homes.computeIfAbsent(admission.tenant(), this::newHome);
        Session session = new Session(pid, random.nextInt(), admission, client, home);
        byPid.put(pid, session);
        var _ = session.gone().thenRun(() -> {
            seats.leave(admission);
            byPid.remove(pid);
        });
        return session;
    }

    private Home newHome(String name) {
        Tenant tenant = tenants.named(name).orElseThrow();
        RunQueue queue = new RunQueue(name, tenant.config().limits().maxRunning());
        return new Home(tenant, queue, new SessionMeters(registry, name), limits, transport);
    }

    private void checkHeader(char kind, int length) {
        if (FrontendMessage.KINDS.indexOf(kind) < 0) {
            throw new SqlException(SqlState.PROTOCOL_VIOLATION, "invalid frontend message type " + (int) kind);
        }
        if (length > limits.maxMessageSize()) {
            throw new SqlException(
                            SqlState.PROTOCOL_VIOLATION,
                            "invalid message length: %d bytes is over the limit of %d"
                                    .formatted(length, limits.maxMessageSize()))
                    .withHint("Send less at a time, or raise limits.max_message_size.");
        }
    }

    /** Stops what the session with this key is running. Completes once that is passed on, or found to be needless. */
    public CompletableFuture<Void> cancel(int pid, int secret) {
        Session session = byPid.get(pid);
        return session != null && session.hasSecret(secret)
                ? CompletableFuture.runAsync(session::cancel, session.loop())
                : CompletableFuture.completedFuture(null);
    }

    /** Refuses new sessions, ends each as it falls idle, and ends the rest at the deadline. Blocks until then. */
    public void drain(Duration deadline) {
        synchronized (this) {
            draining = true;
        }
        byPid.values().forEach(session -> session.loop().execute(session::endWhenIdle));
        awaitNone(deadline);
        if (!byPid.isEmpty()) {
            LOG.warn("Ending the sessions still at work after limits.drain_timeout: {}", byPid.size());
            byPid.values().forEach(session -> session.loop().execute(session::shutDown));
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
