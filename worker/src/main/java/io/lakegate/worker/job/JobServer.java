package io.lakegate.worker.job;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.JobCall;
import io.lakegate.protocol.link.LinkKey;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.session.SharedLake;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes jobs from the moment that DuckDB is open, so also before the lake is attached. */
public final class JobServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JobServer.class);
    private final Database database;
    private final Jobs jobs;
    private final ServerSocketChannel listener;
    private final Set<Connection> running = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newCachedThreadPool(Thread.ofPlatform()
            .name("job-", 1)
            .daemon()
            .stackSize(Connection.STACK_SIZE)
            .factory());

    private JobServer(Lake lake, Supplier<SharedLake> shared, Path socket) throws IOException {
        database = lake.database();
        jobs = new Jobs(lake, shared);
        listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
    }

    public static JobServer listen(Lake lake, Supplier<SharedLake> shared, Path socket, LinkKey key)
            throws IOException {
        JobServer server = new JobServer(lake, shared, socket);
        server.threads.execute(() -> server.accept(key));
        return server;
    }

    private void accept(LinkKey key) {
        try {
            while (true) {
                SocketChannel channel = listener.accept();
                threads.execute(() -> serve(channel, key));
            }
        } catch (IOException | RejectedExecutionException e) {
            LOG.debug("No more jobs are accepted: {}", e.toString());
        }
    }

    private void serve(SocketChannel channel, LinkKey key) {
        try (channel;
                Connection connection = database.connect()) {
            if (!key.isShownBy(channel)) {
                return;
            }
            running.add(connection);
            try {
                JobCall call = JobCall.receive(channel);
                call.answer(() -> run(call, connection), connection::interrupt);
            } finally {
                running.remove(connection);
            }
        } catch (IOException e) {
            LOG.debug("A job's connection broke: {}", e.toString());
        }
    }

    private List<String> run(JobCall call, Connection connection) {
        String name = call.request().name();
        try {
            if (!listener.isOpen()) {
                throw SqlState.ADMIN_SHUTDOWN.error("the worker is stopping");
            }
            return jobs.run(name, call.request().arguments(), connection, call::progress);
        } catch (SqlException e) {
            throw e;
        } catch (EngineException e) {
            throw new SqlException(SqlState.SYSTEM_ERROR, e.getMessage().strip(), e);
        } catch (IOException e) {
            throw new SqlException(SqlState.IO_ERROR, e.toString(), e);
        } catch (RuntimeException e) {
            LOG.error("The job {} failed", name, e);
            throw new SqlException(SqlState.INTERNAL_ERROR, e.toString(), e);
        }
    }

    /** Interrupts the jobs, and waits for them. */
    @Override
    public void close() throws IOException {
        listener.close();
        running.forEach(Connection::interrupt);
        threads.close();
    }
}
