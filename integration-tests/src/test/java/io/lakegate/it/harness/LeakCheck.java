package io.lakegate.it.harness;

import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Fails a test class that leaves a leaked Netty buffer in a gateway which is still running, such as a shared one. JUnit
 * loads it as a service, so the benchmark and the soak run without the detector's cost.
 */
public final class LeakCheck implements AfterAllCallback {
    /** Every buffer is watched. A report has the stack that made it, since one for each access is costly. */
    static final String JAVA_OPTION =
            "-Dio.netty.leakDetection.level=paranoid -Dio.netty.leakDetection.targetRecords=0";

    static final String REPORT = "LEAK: ";
    static final Set<Gateway> RUNNING = ConcurrentHashMap.newKeySet();

    private static volatile boolean loaded;

    public LeakCheck() {
        loaded = true;
    }

    static boolean isOn() {
        return loaded;
    }

    @Override
    public void afterAll(ExtensionContext context) {
        Assertions.assertAll(
                RUNNING.stream().filter(Gateway::hasLoggedSinceLeakCheck).map(gateway -> () -> {
                    gateway.revealLeaks();
                    gateway.requireNoNewLeak();
                }));
    }

    /** The process may be a wrapper of the gateway's, and may be on its way out, when there is nothing to collect. */
    static void collectGarbage(ProcessHandle process) {
        String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
        Stream.concat(Stream.of(process), process.descendants())
                .filter(each -> each.info().command().orElse("").endsWith("/java"))
                .filter(each -> each.info().commandLine().orElse("").contains("-Dlakegate.lib="))
                .forEach(jvm -> Command.of(jcmd, "-J-Xint", "-J-XX:+UseSerialGC", "" + jvm.pid(), "GC.run")
                        .run());
    }
}
