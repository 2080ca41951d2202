package io.lakegate.gateway.pool;

import io.lakegate.config.Config;
import io.lakegate.config.Folders;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.startup.AotCache;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.link.ControlReply;
import io.lakegate.protocol.link.ControlRequest;
import io.lakegate.protocol.link.FrameReader;
import io.lakegate.protocol.link.JobRequest;
import io.lakegate.protocol.link.LinkKey;
import io.lakegate.protocol.link.Topic;
import io.lakegate.protocol.link.WorkerStatus;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One worker, and the control socket to it.
 *
 * <p>Two virtual threads write and read the socket, so that a frozen worker can block no caller. When the link breaks
 * the process is killed, and when the process has ended its folders are removed.
 */
public final class WorkerProcess {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerProcess.class);
    private static final Duration STOP_TIME_LIMIT = Duration.ofSeconds(20);

    /** A socket's whole path must fit in 104 bytes on macOS, and in 108 on Linux. */
    private static final int LONGEST_SOCKET_ROOT = 50;

    private final WorkerJvm jvm;
    private final LinkKey key;
    private final Path sockets;
    private final Path scratch;
    private final BlockingQueue<ControlRequest> requests = new LinkedBlockingQueue<>();
    private final BlockingQueue<ControlReply> replies = new LinkedBlockingQueue<>();
    private final Reports reports = new Reports(this::tell);
    private final CompletableFuture<Void> unlinked = new CompletableFuture<>();
    private final CompletableFuture<Integer> exited = new CompletableFuture<>();

    private @Nullable Config shared;

    private WorkerProcess(WorkerJvm jvm, LinkKey key, Path sockets, Path scratch) {
        this.key = key;
        this.jvm = jvm;
        this.sockets = sockets;
        this.scratch = scratch;
    }

    /** Starts the process, and does not wait for it. Its scratch folder is made under {@code scratchRoot}. */
    public static WorkerProcess launch(TenantConfig tenant, Path dataFolder, Path scratchRoot) throws IOException {
        LinkKey key = LinkKey.random();
        Path scratch = Files.createTempDirectory(Files.createDirectories(scratchRoot), tenant.name() + "-");
        Path sockets = newSocketFolder();
        Path control = sockets.resolve("control.socket");
        ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            listener.bind(UnixDomainSocketAddress.of(control));
            WorkerProcess worker = new WorkerProcess(
                    WorkerJvm.serve(tenant, control, key, scratch, dataFolder), key, sockets, scratch);
            Thread.startVirtualThread(() -> worker.supervise(listener, dataFolder));
            return worker;
        } catch (IOException e) {
            listener.close();
            remove(List.of(sockets, scratch));
            throw e;
        }
    }

    /** A folder of mode 700, whose path leaves room for a socket's name. */
    public static Path newSocketFolder() throws IOException {
        Path temporary = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
        return Files.createTempDirectory(
                temporary.toString().length() <= LONGEST_SOCKET_ROOT ? temporary : Path.of("/tmp"), "lakegate-");
    }

    private void supervise(ServerSocketChannel listener, Path dataFolder) {
        Thread reader = Thread.startVirtualThread(() -> readReplies(listener));
        int status = jvm.process().onExit().join().exitValue();
        reader.interrupt();
        unlinked.join();
        String lastWords = "";
        try {
            lastWords = jvm.lastWords();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        replies.add(new ControlReply.Failed(
                "the worker exited with status " + status + (lastWords.isEmpty() ? "" : ": " + lastWords)));
        keepCrashReport(dataFolder.resolve("worker-crash-" + pid() + ".log"));
        remove(List.of(sockets, scratch));
        exited.complete(status);
    }

    private void keepCrashReport(Path target) {
        Path report = scratch.resolve(WorkerJvm.CRASH_REPORT);
        try {
            if (Files.exists(report)) {
                LOG.warn("the report of worker {}'s crash is {}", pid(), Files.move(report, target));
            }
        } catch (IOException e) {
            LOG.warn("cannot keep {}: {}", target, e.toString());
        }
    }

    /** Whoever is taken for the worker gets its tenant's secrets. */
    private SocketChannel acceptWorker(ServerSocketChannel listener) throws IOException {
        while (true) {
            SocketChannel channel = listener.accept();
            if (key.isShownBy(channel)) {
                return channel;
            }
            channel.close();
        }
    }

    private void readReplies(ServerSocketChannel listener) {
        try (listener;
                SocketChannel channel = acceptWorker(listener)) {
            listener.close();
            Thread writer = Thread.startVirtualThread(() -> writeRequests(channel));
            try {
                FrameReader frames = new FrameReader(channel);
                for (FrameReader.Frame frame = frames.next(); frame != null; frame = frames.next()) {
                    switch (ControlReply.read(frame.kind(), new WireReader(frame.body()))) {
                        case ControlReply.Status status -> reports.received(status.status());
                        case ControlReply.Question question -> reports.asked(question);
                        case ControlReply reply -> replies.add(reply);
                    }
                }
            } finally {
                writer.interrupt();
            }
        } catch (IOException e) {
            LOG.debug("the link to worker {} broke: {}", pid(), e.toString());
        } finally {
            unlinked.complete(null);
            killAfter(Duration.ofSeconds(2));
        }
    }

    private void writeRequests(SocketChannel channel) {
        try {
            while (true) {
                WireBuffer out = new WireBuffer();
                requests.take().write(out);
                channel.write(out.view());
            }
        } catch (IOException | InterruptedException e) {
            LOG.debug("the link to worker {} takes no more requests: {}", pid(), e.toString());
        }
    }

    private static void remove(List<Path> folders) {
        for (Path folder : folders) {
            try {
                Folders.delete(folder);
            } catch (IOException e) {
                LOG.warn("cannot remove {}: {}", folder, e.toString());
            }
        }
    }

    /** Waits for the answer. After a failure the worker is of no more use, and the caller must end it. */
    public ControlReply ask(ControlRequest request, Duration timeLimit) throws IOException, InterruptedException {
        requests.add(request);
        ControlReply reply = replies.poll(timeLimit.toMillis(), TimeUnit.MILLISECONDS);
        if (reply == null) {
            throw new IOException("the worker gave no answer in %d s".formatted(timeLimit.toSeconds()));
        }
        if (reply instanceof ControlReply.Failed failed) {
            throw new IOException(failed.reason());
        }
        return reply;
    }

    /** Waits for a job's result, or throws an SqlException. Interrupting the thread cancels the job. */
    public List<String> run(JobRequest job, Consumer<String> progress) {
        Path socket = sockets.resolve(JobRequest.WORKER_SOCKET);
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            key.showTo(channel);
            return job.send(channel, progress);
        } catch (IOException e) {
            String reason = Thread.currentThread().isInterrupted() ? "it was cancelled" : e.getMessage();
            throw new SqlException(
                    SqlState.CONNECTION_FAILURE,
                    "the job %s of tenant \"%s\" did not finish: %s".formatted(job.name(), job.tenant(), reason),
                    e);
        }
    }

    void tell(ControlRequest request) {
        requests.add(request);
    }

    /** Asks the worker to close its lake and exit, and kills it if that takes too long. */
    public void stop() {
        tell(new ControlRequest.Stop());
        killAfter(STOP_TIME_LIMIT);
    }

    private void killAfter(Duration delay) {
        if (AotCache.recording().isPresent()) {
            // The worker of a warm-up writes its record as it exits.
            return;
        }
        CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS)
                .execute(jvm::kill);
    }

    public void kill() {
        jvm.kill();
    }

    /** Completes with the exit status once the process has let go of its catalog, and its folders are removed. */
    public CompletableFuture<Integer> exited() {
        return exited;
    }

    /** False from the first sign that the worker is ending, which comes before it has exited. */
    boolean isLinked() {
        return !unlinked.isDone();
    }

    /** For a worker that takes sessions. It completes soon, even if the worker hangs. */
    public CompletableFuture<WorkerStatus> report() {
        return reports.request();
    }

    /** The supplier blocks, and gives the answer to {@link Topic#UPLOAD}. */
    public void answerUploads(Supplier<String> outcome) {
        reports.answerUploads(outcome);
    }

    /** The function blocks, and gives the answer to {@link Topic#PUT_LOGIN} and {@link Topic#REMOVE_LOGIN}. */
    public void answerLogins(Function<ControlReply.Question, String> outcome) {
        reports.answerLogins(outcome);
    }

    /** Tells the worker of the file's users in its tenant, unless it has been told of this configuration's. */
    @SuppressWarnings("ReferenceEquality") // Each reload makes a new one, and comparing them would read secrets.
    public synchronized void shareAccounts(Supplier<Config> live, String tenant) {
        Config config = live.get();
        if (config != shared) {
            shared = config;
            tell(new ControlRequest.Accounts(config.users().values().stream()
                    .filter(user -> user.tenants().containsKey(tenant))
                    .map(user -> new ControlRequest.Account(
                            user.name(),
                            Objects.requireNonNull(user.tenants().get(tenant)).key(),
                            user.limits().statementTime().toMillis()))
                    .toList()));
        }
    }

    Reports reports() {
        return reports;
    }

    /** Empty where there is no /proc. */
    public Optional<Long> residentBytes() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/" + pid() + "/status"))) {
            return lines.filter(line -> line.startsWith("VmRSS:"))
                    .findFirst()
                    .map(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024);
        } catch (IOException | UncheckedIOException gone) {
            return Optional.empty();
        }
    }

    public long pid() {
        return jvm.process().pid();
    }

    LinkKey key() {
        return key;
    }

    public Path sessionSocket() {
        return sockets.resolve("sessions.socket");
    }

    public Path scratchDirectory() {
        return scratch;
    }
}
