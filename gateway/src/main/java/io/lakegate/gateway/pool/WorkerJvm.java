package io.lakegate.gateway.pool;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.config.Installation;
import io.lakegate.gateway.startup.ClassArchive;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** A process that runs the worker's jar on the gateway's own JDK. What it prints goes into the gateway's log. */
final class WorkerJvm {
    private static final String JAR_PROPERTY = "lakegate.worker.jar";
    private static final String OPTIONS_VARIABLE = "LAKEGATE_WORKER_JAVA_OPTIONS";
    private static final Logger LOG = LoggerFactory.getLogger("worker");
    private static final Pattern LOG_LINE = Pattern.compile("(ERROR|WARN|INFO|DEBUG|TRACE) (.*)");

    /** Ctrl-C in a terminal reaches every process of the job, but workers must live on while the gateway drains. */
    private static final List<String> IGNORING_INTERRUPT = List.of("/bin/sh", "-c", "trap '' INT; exec \"$@\"", "sh");

    /** The data is outside the heap, so a small heap and one collector thread do. Encoding rows needs C2. */
    private static final List<String> FLAGS =
            List.of("-XX:+UseSerialGC", "-Xms32m", "-XX:-UsePerfData", "-XX:-CreateCoredumpOnCrash");

    /** HOME is where libpq finds .pgpass and root.crt. The gateway's other variables may be other tenants' secrets. */
    private static final Set<String> INHERITED = Set.of("HOME");

    private final Process process;
    private final Thread logger;
    private volatile String lastLine = "";

    private WorkerJvm(Process process, String label) {
        this.process = process;
        this.logger = Thread.ofPlatform().name("worker-log").daemon().unstarted(() -> copyToLog(label));
    }

    /** Crash reports go to the data folder, since the working folder is removed with the worker. */
    static WorkerJvm serve(String tenant, long heap, Path controlSocket, Path workingFolder, Path dataFolder)
            throws IOException {
        String crashFile = dataFolder.toString().replace("%", "%%") + "/worker-crash-%p.log";
        ProcessBuilder builder = command(
                List.of("-Xmx" + heap, "-XX:ErrorFile=" + crashFile), List.of("serve", controlSocket.toString()));
        Map<String, String> environment = builder.environment();
        environment.keySet().retainAll(INHERITED);
        environment.put("TZ", "UTC");
        // The locale decides how Java reads the names of files, and DuckDB takes them as UTF-8.
        environment.put("LC_ALL", "C.UTF-8");
        return start(builder.directory(workingFolder.toFile()), tenant);
    }

    /** An installer runs no tenant's SQL, and keeps the environment for pip's and DuckDB's proxy settings. */
    static WorkerJvm install(List<String> extensions) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("install"));
        arguments.addAll(extensions);
        return start(command(List.of(), arguments), "installer");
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
        command.addAll(ClassArchive.WORKER.flags());
        command.addAll(flags);
        Stream.of(System.getenv().getOrDefault(OPTIONS_VARIABLE, "").split("\\s+"))
                .filter(option -> !option.isEmpty())
                .forEach(command::add);
        command.add("-D" + Installation.CACHE_PROPERTY + "="
                + Installation.cacheDirectory().toAbsolutePath());
        command.addAll(List.of("-jar", jar.toString()));
        command.addAll(arguments);
        return new ProcessBuilder(command).redirectErrorStream(true);
    }

    private static WorkerJvm start(ProcessBuilder builder, String name) throws IOException {
        Process process = builder.start();
        WorkerJvm jvm = new WorkerJvm(process, name + " " + process.pid());
        jvm.logger.start();
        return jvm;
    }

    private void copyToLog(String label) {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                Matcher parts = LOG_LINE.matcher(line);
                boolean hasLevel = parts.matches();
                String text = hasLevel ? parts.group(2) : line;
                LOG.atLevel(hasLevel ? Level.valueOf(parts.group(1)) : Level.WARN)
                        .log("[{}] {}", label, text);
                if (!text.isBlank() && !text.startsWith("\t")) {
                    lastLine = text;
                }
            }
        } catch (IOException e) {
            LOG.debug("[{}] output ended: {}", label, e.toString());
        }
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
