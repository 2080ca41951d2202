package io.lakegate.it.harness;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/**
 * A {@code lakegate serve} process in a folder of its own, on free loopback ports. Starting one costs seconds, so
 * use {@link SharedGateway} unless the test needs its own configuration or stops the process.
 */
public final class Gateway implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final List<String> JAVA_OPTIONS = List.of("LAKEGATE_JAVA_OPTIONS", "LAKEGATE_WORKER_JAVA_OPTIONS");

    /** In a short life, compiling takes most of a JVM's processor time, and checking and moving the cache a tenth. */
    private static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:CompileThresholdScaling=5"
            + " -XX:Tier0InvokeNotifyFreqLog=7 -XX:+UnlockDiagnosticVMOptions -XX:-AOTReplayTraining"
            + " -XX:-VerifySharedSpaces -XX:ArchiveRelocationMode=0";

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    static {
        // The default of ten seconds is too near what a start takes while other tests keep the cores busy.
        Awaitility.setDefaultTimeout(PATIENCE);
    }

    private final Path directory = Scratch.directory();
    private final int port = Scratch.port();
    private final int adminPort = Scratch.port();
    private final Map<String, String> environment = new HashMap<>();
    private final List<String> wrapper = new ArrayList<>();
    private final boolean watchedForLeaks = LeakCheck.isOn();
    private final List<String> options = new ArrayList<>();
    private Supplier<Command> launcher = Product::command;
    private Process process;
    private int logCheckedForLeaks;

    private Gateway() {
        // bin/bench leaves this unset.
        if (Boolean.getBoolean("lakegate.test.quick-start")) {
            JAVA_OPTIONS.forEach(variable -> env(variable, QUICK_START));
        }
    }

    /** Starts a gateway and waits until it is ready. Relative paths in the YAML start from {@link #directory}. */
    public static Gateway start(String yaml) {
        return configured(yaml).start();
    }

    /** A gateway that is not started yet, so that files and variables can be put in place. */
    public static Gateway configured(String yaml) {
        return new Gateway().configure(yaml);
    }

    /** A gateway with no configuration file, not started yet. */
    public static Gateway unconfigured() {
        return new Gateway();
    }

    /** Replaces the configuration file. */
    public Gateway configure(String yaml) {
        Unchecked.run(() -> Files.writeString(configFile(), yaml));
        return this;
    }

    public Gateway env(String name, String value) {
        environment.put(name, value);
        return this;
    }

    /** Has its JVMs compile as they do for users, which repays a long life or heavy work. */
    public Gateway optimized() {
        JAVA_OPTIONS.forEach(environment::remove);
        return this;
    }

    /** Has it started by another program, such as strace, which {@link #process} then is. Each call adds words. */
    public Gateway under(String... words) {
        wrapper.addAll(List.of(words));
        return this;
    }

    /** Has it run by another bin/lakegate than that of {@link Product}. */
    public Gateway from(Path script) {
        launcher = () -> Command.of(script.toString());
        return this;
    }

    /** Further options for {@code serve}, from the next start on. */
    public Gateway options(String... words) {
        options.addAll(List.of(words));
        return this;
    }

    public Gateway start() {
        Command serve = command("serve", "--port", "" + port, "--admin-port", "" + adminPort);
        if (Files.exists(configFile())) {
            serve.arguments("--config", configFile().toString());
        }
        if (watchedForLeaks) {
            String variable = JAVA_OPTIONS.getFirst();
            serve.env(variable, LeakCheck.JAVA_OPTION + " " + environment.getOrDefault(variable, ""));
        }
        process = serve.arguments(options.toArray(String[]::new)).under(wrapper).start(logFile());
        try {
            await().atMost(PATIENCE).pollInterval(Duration.ofMillis(50)).until(() -> !process.isAlive() || ready());
        } catch (ConditionTimeoutException e) {
            discard();
        }
        if (!process.isAlive()) {
            throw new AssertionError("the gateway did not become ready:\n" + log());
        }
        if (watchedForLeaks) {
            LeakCheck.RUNNING.add(this);
        }
        return this;
    }

    /** Stops it if it runs, and starts it again with the same folder and ports. */
    public Gateway restart() {
        stop();
        return start();
    }

    /** Sends SIGTERM and returns at once. */
    public void terminate() {
        revealLeaks();
        LeakCheck.RUNNING.remove(this);
        process.destroy();
    }

    /** Sends SIGTERM and returns the exit code. */
    public int stop() {
        terminate();
        return awaitExit();
    }

    /** Sends SIGKILL to the gateway alone, and not to its workers. */
    public void kill() {
        List<ProcessHandle> orphans = process.descendants().toList();
        Cleanup.atExit(() -> orphans.forEach(ProcessHandle::destroyForcibly));
        process.destroyForcibly();
        awaitExit();
    }

    public int awaitExit() {
        if (!Unchecked.get(() -> process.waitFor(PATIENCE))) {
            throw new AssertionError("the gateway did not exit:\n" + log());
        }
        return process.exitValue();
    }

    public ProcessHandle process() {
        return process.toHandle();
    }

    /** The worker processes that are running now, of all tenants. */
    public List<ProcessHandle> workers() {
        return process.children()
                .filter(child -> child.info().commandLine().orElse("").contains("lakegate-worker"))
                .toList();
    }

    public List<Long> workerPids() {
        return workers().stream().map(ProcessHandle::pid).toList();
    }

    public Endpoint endpoint(String database, String user, String password) {
        return new Endpoint("127.0.0.1", port, database, user, password);
    }

    /** {@code bin/lakegate} with these arguments, in this gateway's folder and environment. */
    public Command command(String... arguments) {
        return launcher.get().arguments(arguments).in(directory).env(environment);
    }

    public HttpResponse<String> adminGet(String path) {
        return Unchecked.get(() -> get(path));
    }

    public URI adminUri(String path) {
        return URI.create("http://127.0.0.1:" + adminPort + path);
    }

    /** All that it and its workers have printed, across restarts. */
    public String log() {
        return Command.read(logFile());
    }

    public int port() {
        return port;
    }

    /** The working directory, which also holds the configuration file. */
    public Path directory() {
        return directory;
    }

    /** The default {@code data_dir}. */
    public Path dataDirectory() {
        return directory.resolve("lakegate-data");
    }

    public Path configFile() {
        return directory.resolve("lakegate.yaml");
    }

    /**
     * Kills the gateway and its workers, and keeps the log in target/gateway-logs for whoever reads a failure. It fails
     * if the gateway has leaked a buffer.
     */
    @Override
    public void close() {
        try {
            revealLeaks();
        } finally {
            discard();
        }
        requireNoNewLeak();
    }

    /** Netty learns of a leak from the garbage collector, and logs it when it next allocates a buffer. */
    void revealLeaks() {
        if (LeakCheck.RUNNING.contains(this) && process.isAlive() && !Cleanup.hasBegun()) {
            LeakCheck.collectGarbage(process.toHandle());
            Unchecked.get(this::ready);
        }
    }

    /** Each login is logged, so this tells a shared gateway that a class has not used. */
    boolean hasLoggedSinceLeakCheck() {
        return log().length() > logCheckedForLeaks;
    }

    void requireNoNewLeak() {
        String log = process == null ? "" : log();
        int report = log.indexOf(LeakCheck.REPORT, logCheckedForLeaks);
        logCheckedForLeaks = log.length();
        if (report >= 0) {
            throw new AssertionError("the gateway leaked a buffer:\n" + log.substring(report));
        }
    }

    private void discard() {
        LeakCheck.RUNNING.remove(this);
        if (process != null) {
            Command.killTree(process);
            Unchecked.run(() -> {
                Path logs = Files.createDirectories(Product.CHECKOUT.resolve("integration-tests/target/gateway-logs"));
                Files.writeString(logs.resolve(port + ".log"), log());
            });
        }
    }

    private Path logFile() {
        return directory.resolve("gateway.log");
    }

    private boolean ready() throws InterruptedException {
        try {
            return get("/ready").statusCode() == 200;
        } catch (IOException notListeningYet) {
            return false;
        }
    }

    private HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return HTTP.send(
                HttpRequest.newBuilder(adminUri(path)).timeout(PATIENCE).build(), HttpResponse.BodyHandlers.ofString());
    }
}
