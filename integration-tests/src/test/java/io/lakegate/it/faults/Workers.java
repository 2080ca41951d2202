package io.lakegate.it.faults;

import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Gateway;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Finds a tenant's worker among a test's own gateway's, and does to it what its user may. It needs Linux. */
public final class Workers {
    private Workers() {}

    static ProcessHandle of(Gateway gateway, String tenant) {
        return gateway.workers().stream()
                .filter(worker -> folderOf(worker).startsWith(tenant + "-"))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no worker for " + tenant + ":\n" + gateway.log()));
    }

    private static String folderOf(ProcessHandle worker) {
        try {
            return Files.readSymbolicLink(Path.of("/proc", "" + worker.pid(), "cwd"))
                    .getFileName()
                    .toString();
        } catch (IOException exited) {
            return "";
        }
    }

    /** Returns once the signal has reached every thread. Until then, a session could still read a statement. */
    public static void freeze(ProcessHandle worker) {
        Command.of("kill", "-STOP", "" + worker.pid()).run().succeeded();
        Command threads = Command.of("ps", "-L", "-o", "state=", "-p", "" + worker.pid());
        await().until(() -> threads.run().lines().stream().allMatch("T"::equals));
    }

    /** From then on, a write past this size of any file fails, much as on a full disk. */
    static void limitFiles(ProcessHandle worker, String bytes) {
        Command.of("prlimit", "--pid", "" + worker.pid(), "--fsize=" + bytes + ":")
                .run()
                .succeeded();
    }
}
