package io.lakegate.gateway.startup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has a gateway that finds no whole {@link AotCache} run {@code warm-up} beside itself, at the lowest priority. */
public final class BackgroundWarmUp {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundWarmUp.class);
    private static final String SWITCH = "LAKEGATE_WARM_UP";

    /** In less, the three further JVMs could have the kernel kill a worker. */
    private static final long MEMORY_NEEDED = 3L << 30;

    /** On a busy machine the scratch lake may get so little time that it fails. */
    private static final int ATTEMPTS = 3;

    private static final Duration PAUSE = Duration.ofHours(1);

    private BackgroundWarmUp() {}

    public static void start() {
        if (!"off".equals(System.getenv(SWITCH))) {
            AotCache.folder()
                    .ifPresent(folder ->
                            Thread.ofPlatform().name("warm-up").daemon().start(() -> ensure(folder)));
        }
    }

    private static void ensure(Path folder) {
        try {
            for (int attempt = 0; attempt < ATTEMPTS && !AotCache.isWhole(folder) && isPossible(folder); attempt++) {
                if (!warmUp(folder)) {
                    Thread.sleep(PAUSE);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static boolean isPossible(Path folder) {
        Path existing = folder.resolveSibling("");
        while (!Files.exists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        if (!Files.isWritable(existing)) {
            LOG.info("Starts would be quicker with a cache in {}, which this user cannot write.", folder);
            return false;
        }
        if (ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize() < MEMORY_NEEDED) {
            LOG.info(
                    "Starts would be quicker after lakegate warm-up, for which there is too little memory beside a gateway.");
            return false;
        }
        return true;
    }

    private static boolean warmUp(Path folder) throws InterruptedException {
        LOG.info("Warming up in the background, so that later starts are quicker.");
        ProcessBuilder command = Subprocess.lakegate(
                List.of(
                        "-XX:TieredStopAtLevel=1",
                        "-Xmx128m",
                        "-D" + AotCache.FOLDER_PROPERTY + "=" + folder,
                        "-D" + AotCache.LIBRARY_PROPERTY + "=" + System.getProperty(AotCache.LIBRARY_PROPERTY)),
                "warm-up",
                "--no-extensions");
        command.command().addAll(0, List.of("nice", "-n", "19"));
        String failure;
        try {
            Process process = command.redirectErrorStream(true).start();
            failure = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
            if (process.waitFor() == 0) {
                LOG.info("Warmed up: new gateways and workers start from {}.", folder);
                return true;
            }
        } catch (IOException e) {
            failure = e.toString();
        }
        LOG.info("The warm-up did not finish, which costs only speed. {}", failure);
        return false;
    }
}
