package io.lakegate.gateway.pool;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.config.Installation;
import io.lakegate.config.TenantConfig;
import io.lakegate.config.sandbox.Landlock;
import io.lakegate.config.sandbox.Reach;
import io.lakegate.gateway.log.LogLayout;
import io.lakegate.gateway.sandbox.TenantReach;
import io.lakegate.gateway.startup.AotCache;
import io.lakegate.protocol.link.LinkKey;
import io.lakegate.protocol.link.LogLine;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** A process that runs the worker's jar on the gateway's own JDK. What it prints goes into the gateway's log. */
final class WorkerJvm {
    /** In the working folder, since a worker cannot write in the data folder. */
    static final String CRASH_REPORT = "crash.log";

    private static final String JAR_PROPERTY = "lakegate.worker.jar";
    private static final String OPTIONS_VARIABLE = "LAKEGATE_WORKER_JAVA_OPTIONS";
    private static final Logger LOG = LoggerFactory.getLogger("io.lakegate.worker");

    /** Ctrl-C in a terminal reaches every process of the job, but workers must live on while the gateway drains. */
    private static final List<String> IGNORING_INTERRUPT =
            List.of("/bin/sh", "-c", "trap '' INT HUP; exec \"$@\"", "sh");

    /** The data is outside the heap, so a small heap and one collector thread do. Encoding rows needs C2. */
    private static final List<String> FLAGS = List.of(
            "-XX:+UseSerialGC", "-XX:-ShrinkHeapInSteps", "-Xms32m", "-XX:-UsePerfData", "-XX:-CreateCoredumpOnCrash");

    /**
     * Ten times the usual counts. C2 would otherwise take a fifth of a young worker's time, on code that runs a few times
     * for each query. Code that runs for each row reaches these counts at once.
     */
    private static final List<String> LATE_COMPILING = List.of(
            "-XX:Tier4InvocationThreshold=50000",
            "-XX:Tier4MinInvocationThreshold=6000",
            "-XX:Tier4CompileThreshold=150000");

    /** HOME is where libpq finds .pgpass and root.crt. The gateway's other variables may be other tenants' secrets. */
    private static final Set<String> INHERITED = Set.of("HOME");

    private final Process process;
    private final Thread logger;
    private volatile String lastLine = "";

    private WorkerJvm(Process process, @Nullable String tenant) {
        this.process = process;
        this.logger = Thread.ofPlatform().name("worker-log").daemon().unstarted(() -> copyToLog(tenant));
    }

    /** The key goes in on standard input, where no other process can see it. */
    static WorkerJvm serve(TenantConfig tenant, Path controlSocket, LinkKey key, Path workingFolder, Path dataFolder)
            throws IOException {
        List<String> arguments = new ArrayList<>(List.of("serve", controlSocket.toString()));
        List<String> flags = new ArrayList<>(List.of(
                "-Xmx" + WorkerBudget.of(tenant.workers()).heap(),
                "-XX:ErrorFile=" + CRASH_REPORT,
                "-Djava.io.tmpdir=" + workingFolder));
        if (tenant.sandbox().enabled()) {
            if (Landlock.ofThisKernel().restrictsOneThread()) {
                AotCache.WALL.file().ifPresent(cache -> flags.add("-XX:AOTCache=" + cache));
            }
            Reach reach = TenantReach.of(tenant, dataFolder, System.getenv());
            reach.allow(Reach.Access.WRITE, workingFolder);
            reach.allow(Reach.Access.SOCKETS, controlSocket.resolveSibling(""));
            AotCache.folder().ifPresent(caches -> reach.allow(Reach.Access.READ, caches));
            AotCache.recording().ifPresent(records -> reach.allow(Reach.Access.WRITE, records));
            arguments.addAll(reach.arguments());
        }
        ProcessBuilder builder = command(flags, arguments);
        Map<String, String> environment = builder.environment();
        environment.keySet().retainAll(INHERITED);
        environment.put("TZ", "UTC");
        // The locale decides how Java reads the names of files, and DuckDB takes them as UTF-8.
        environment.put("LC_ALL", "C.UTF-8");
        environment.put("TMPDIR", workingFolder.toString());
        // jemalloc's own default. After DuckDB's one second, a query pays again for the pages that the last one freed.
        environment.put("DUCKDB_JE_MALLOC_CONF", "dirty_decay_ms:10000");
        WorkerJvm jvm = start(builder.directory(workingFolder.toFile()), tenant.name());
        try (Writer input = jvm.process.outputWriter(UTF_8)) {
            input.write(key.reveal());
        } catch (IOException e) {
            LOG.debug("a worker ended before it took its key: {}", e.toString());
        }
        return jvm;
    }

    /** An installer runs no tenant's SQL, and keeps the environment for pip's and DuckDB's proxy settings. */
    static WorkerJvm install(List<String> extensions) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("install"));
        arguments.addAll(extensions);
        return start(command(List.of(), arguments), null);
    }

    private static ProcessBuilder command(List<String> flags, List<String> arguments) throws IOException {
        Path jar = Path.of(System.getProperty(JAR_PROPERTY, "")).toAbsolutePath();
        if (!Files.isRegularFile(jar)) {
            throw new IOException(
                    "the system property %s names no jar; start with bin/lakegate".formatted(JAR_PROPERTY));
        }
        List<String> command = new ArrayList<>(IGNORING_INTERRUPT);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(FLAGS);
        command.addAll(LATE_COMPILING);
        command.addAll(AotCache.WORKER.flags());
        command.addAll(flags);
        Stream.of(System.getenv().getOrDefault(OPTIONS_VARIABLE, "").split("\\s+"))
                .filter(option -> !option.isEmpty())
                .forEach(command::add);
        command.addAll(Installation.flags());
        command.addAll(List.of("-jar", jar.toString()));
        command.addAll(arguments);
        return new ProcessBuilder(command).redirectErrorStream(true);
    }

    private static WorkerJvm start(ProcessBuilder builder, @Nullable String tenant) throws IOException {
        Process process = builder.start();
        WorkerJvm jvm = new WorkerJvm(process, tenant);
        jvm.logger.start();
        return jvm;
    }

    /** The tenant and the worker are the gateway's own marks, so no worker can speak in another's name. */
    private void copyToLog(@Nullable String tenant) {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            for (String text = output.readLine(); text != null; text = output.readLine()) {
                LogLine line = LogLine.decode(text);
                LOG.atLevel(Level.valueOf(line.level()))
                        .addKeyValue("tenant", tenant)
                        .addKeyValue("worker", process.pid())
                        .addKeyValue("session", line.session())
                        .addKeyValue(LogLayout.STACK, line.stack())
                        .log("{}", line.message());
                String words = line.stack().lines().reduce(line.message(), WorkerJvm::deeperCause);
                if (!words.isBlank() && !words.startsWith("\t")) {
                    lastLine = words;
                }
            }
        } catch (IOException e) {
            LOG.debug("the output of worker {} ended: {}", process.pid(), e.toString());
        }
    }

    private static String deeperCause(String cause, String lineOfStack) {
        return lineOfStack.isBlank() || lineOfStack.startsWith("\t") ? cause : lineOfStack;
    }

    Process process() {
        return process;
    }

    /** Unlike the methods of Process, it leaves the output open, so that the last lines are logged. */
    void kill() {
        process.toHandle().destroyForcibly();
    }

    /** The last thing that a process which has ended had to say. */
    String lastWords() throws InterruptedException {
        logger.join(Duration.ofSeconds(1));
        return lastLine;
    }
}
