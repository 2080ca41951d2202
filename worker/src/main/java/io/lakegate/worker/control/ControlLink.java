package io.lakegate.worker.control;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.link.ControlReply;
import io.lakegate.protocol.link.ControlRequest;
import io.lakegate.protocol.link.FrameReader;
import io.lakegate.protocol.link.JobRequest;
import io.lakegate.protocol.link.LinkKey;
import io.lakegate.worker.job.JobServer;
import io.lakegate.worker.lake.GatewayLine;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.remedy.Containment;
import io.lakegate.worker.session.SessionServer;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does what the gateway asks.
 *
 * <p>Whatever can wait on DuckDB runs on a second thread, so that a cancel, or the gateway's death, is seen at once.
 */
public final class ControlLink {
    private static final Logger LOG = LoggerFactory.getLogger(ControlLink.class);
    private static final ControlReply DONE = new ControlReply.Done();

    private final SocketChannel channel;
    private final Executor engineThread = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("control").daemon().factory());
    private final GatewayLine gateway = new GatewayLine(this::send);
    private final Path jobSocket;
    private final LinkKey key;
    private volatile @Nullable Lake lake;
    private volatile @Nullable JobServer jobs;
    private volatile @Nullable SessionServer sessions;

    private ControlLink(SocketChannel channel, Path jobSocket, LinkKey key) {
        this.key = key;
        this.jobSocket = jobSocket;
        this.channel = channel;
    }

    /** Returns when the gateway has gone, or has asked for a stop and the lake is closed. */
    public static void serve(Path socket, LinkKey key) {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            key.showTo(channel);
            ControlLink link = new ControlLink(channel, socket.resolveSibling(JobRequest.WORKER_SOCKET), key);
            FrameReader frames = new FrameReader(channel);
            for (FrameReader.Frame frame = frames.next(); frame != null; frame = frames.next()) {
                link.handle(ControlRequest.read(frame.kind(), new WireReader(frame.body())));
            }
        } catch (IOException e) {
            LOG.warn("lost the gateway: {}", e.toString());
        }
    }

    private void handle(ControlRequest request) {
        switch (request) {
            case ControlRequest.Open open ->
                answer(() -> {
                    lake = Lake.open(open.plan());
                    Containment.install(lake().database(), open.plan().limits());
                    jobs = JobServer.listen(lake(), () -> sessions().shared(), jobSocket, key);
                    return DONE;
                });
            case ControlRequest.ReadVersion read ->
                answer(() -> lake().versionIn(read.catalogFile())
                        .<ControlReply>map(ControlReply.Version::new)
                        .orElse(DONE));
            case ControlRequest.Attach attach ->
                answer(() -> {
                    lake().attach(attach.statement(), attach.isNewLake());
                    sessions = SessionServer.listen(lake(), gateway, Path.of(attach.sessionSocket()), key);
                    return DONE;
                });
            case ControlRequest.Ping _ ->
                answer(() -> {
                    lake().checkHealth();
                    return DONE;
                });
            case ControlRequest.Cancel cancel -> sessions().cancel(cancel.pid());
            case ControlRequest.Terminate terminate -> sessions().terminate(terminate.pid());
            case ControlRequest.Report _ ->
                send(new ControlReply.Status(sessions().status()));
            case ControlRequest.Answer answer -> gateway.answered(answer);
            case ControlRequest.Accounts accounts -> gateway.follow(accounts);
            case ControlRequest.Stop _ -> engineThread.execute(this::stop);
        }
    }

    private Lake lake() {
        return Objects.requireNonNull(lake, "DuckDB is not open yet");
    }

    private SessionServer sessions() {
        return Objects.requireNonNull(sessions, "the lake is not attached yet");
    }

    private void answer(Callable<ControlReply> work) {
        engineThread.execute(() -> send(attempt(work)));
    }

    /** The channel takes one thread's write whole before the next. */
    private void send(ControlReply reply) {
        WireBuffer out = new WireBuffer();
        reply.write(out);
        try {
            channel.write(out.view());
        } catch (IOException e) {
            LOG.warn("cannot answer the gateway: {}", e.toString());
        }
    }

    private static ControlReply attempt(Callable<ControlReply> work) {
        try {
            return work.call();
        } catch (LinkageError e) {
            return new ControlReply.Failed("cannot load DuckDB: " + Objects.requireNonNullElse(e.getCause(), e));
        } catch (IOException e) {
            return new ControlReply.Failed(e.toString());
        } catch (Exception e) {
            return new ControlReply.Failed(
                    Objects.requireNonNullElse(e.getMessage(), e.toString()).strip());
        }
    }

    private void stop() {
        try {
            if (sessions != null) {
                sessions.close();
            }
            if (jobs != null) {
                jobs.close();
            }
            if (lake != null) {
                lake.close();
            }
            channel.shutdownInput();
        } catch (ClosedChannelException e) {
            LOG.debug("the control socket was closed already");
        } catch (IOException e) {
            LOG.warn("cannot close the control socket: {}", e.toString());
        }
    }
}
