package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.link.LinkKey;
import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.protocol.link.SessionOpen;
import io.lakegate.protocol.link.WorkerStatus;
import io.lakegate.protocol.message.Severity;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Invalidation;
import io.lakegate.worker.lake.GatewayLine;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.result.ClientLink;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Accepts the gateway's sessions. Each has a platform thread, because calls into DuckDB block. */
public final class SessionServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SessionServer.class);
    private static final int BACKLOG = 4096;
    private static final int SEND_BUFFER = 1 << 20;

    private final SharedLake shared;
    private final ServerSocketChannel listener;
    private final Map<Integer, Interrupts> running = new ConcurrentHashMap<>();

    /** Also those that the gateway has abandoned. */
    private final Set<Interrupts> unfinished = ConcurrentHashMap.newKeySet();

    private final ExecutorService threads = Executors.newCachedThreadPool(Thread.ofPlatform()
            .name("session-", 1)
            .daemon()
            .stackSize(Connection.STACK_SIZE)
            .factory());
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().name("timeouts").daemon().factory());
    private volatile boolean closing;

    private SessionServer(Lake lake, GatewayLine gateway, ServerSocketChannel listener) {
        shared = new SharedLake(lake, gateway);
        this.listener = listener;
        timer.setRemoveOnCancelPolicy(true);
    }

    public static SessionServer listen(Lake lake, GatewayLine gateway, Path socket, LinkKey key) throws IOException {
        ServerSocketChannel listener =
                ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket), BACKLOG);
        SessionServer server = new SessionServer(lake, gateway, listener);
        server.threads.execute(() -> server.accept(key));
        return server;
    }

    public SharedLake shared() {
        return shared;
    }

    public WorkerStatus status() {
        return new WorkerStatus(
                shared.lake.head().commitsEnded(),
                shared.commitLock.retries(),
                shared.results.hits(),
                shared.results.misses(),
                shared.copies.status(),
                Invalidation.isDeferred() || unfinished.stream().anyMatch(Interrupts::isLongAbandoned),
                shared.system.activity().running());
    }

    /** Stops the session's running statement, if it has one. */
    public void cancel(int pid) {
        Optional.ofNullable(running.get(pid)).ifPresent(Interrupts::cancel);
    }

    /** Stops the session's running statement, and runs nothing more that it has sent. */
    public void terminate(int pid) {
        Optional.ofNullable(running.get(pid)).ifPresent(Interrupts::terminate);
    }

    private void accept(LinkKey key) {
        try {
            while (true) {
                SocketChannel channel = listener.accept();
                threads.execute(() -> serve(channel, key));
            }
        } catch (ClosedChannelException e) {
            LOG.debug("No more sessions are accepted");
        } catch (IOException e) {
            LOG.error("Cannot accept sessions, so the worker ends", e);
            Runtime.getRuntime().halt(1);
        }
    }

    private void serve(SocketChannel channel, LinkKey key) {
        // The session's id stays in the log's context after this method, for an error that ends the thread.
        MDC.remove("session");
        try (channel) {
            if (!key.isShownBy(channel)) {
                return;
            }
            channel.setOption(StandardSocketOptions.SO_SNDBUF, SEND_BUFFER);
            ClientLink client = new ClientLink(channel);
            SessionOpen open = SessionOpen.read(new WireReader(client.read().body()));
            MDC.put("session", Integer.toString(open.pid()));
            try {
                shared.repairs.beforeSession();
                try (Session session = new Session(shared, open, client, channel, timer)) {
                    serve(open.pid(), session);
                }
            } catch (SqlException e) {
                client.report(Severity.FATAL, e);
                client.tell(new SessionEvent.Ended());
                client.flush();
            }
        } catch (ClientLink.Closed e) {
            LOG.debug("The gateway closed a session");
        } catch (IOException | RuntimeException e) {
            LOG.error("A session failed", e);
        }
    }

    /** A session that was parked may be back before its last thread has ended. */
    private void serve(int pid, Session session) {
        running.put(pid, session.interrupts);
        unfinished.add(session.interrupts);
        try {
            if (!closing) {
                session.serve();
            }
        } finally {
            running.remove(pid, session.interrupts);
            unfinished.remove(session.interrupts);
        }
    }

    /** Ends every session, and waits until their transactions have rolled back. */
    @Override
    public void close() {
        closing = true;
        try {
            listener.close();
        } catch (IOException e) {
            LOG.warn("Cannot close the sessions' socket", e);
        }
        running.values().forEach(Interrupts::terminate);
        threads.close();
        shared.copies.close();
        shared.counters.close();
        shared.smallFiles.close();
        shared.locks.close();
        timer.shutdownNow();
    }
}
