package io.lakegate.worker;

import io.lakegate.config.HeapGrowth;
import io.lakegate.protocol.link.LinkKey;
import io.lakegate.worker.control.ControlLink;
import io.lakegate.worker.lake.ExtensionInstaller;
import io.lakegate.worker.sandbox.Wall;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * {@code serve CONTROL_SOCKET [GRANT]...} runs a tenant's DuckDB, and {@code install NAME...} fetches extensions. {@code
 * confine GRANT...} only raises the wall, for a warm-up to record.
 */
public final class WorkerMain {
    private WorkerMain() {}

    public static void main(String[] arguments) {
        Thread.setDefaultUncaughtExceptionHandler(WorkerMain::threadFailed);
        int status = 1;
        try {
            status = run(List.of(arguments));
        } catch (IOException | RuntimeException e) {
            log().error("the worker failed", e);
        } finally {
            // An ordinary exit would wait for sessions, and run DuckDB's destructors under their feet.
            Runtime.getRuntime().halt(status);
        }
    }

    /** Not a constant, because the JVM that only raises the wall would start the log for nothing. */
    private static Logger log() {
        return LoggerFactory.getLogger(WorkerMain.class);
    }

    /** A session that runs out of heap ends alone. Without any other of its threads, a worker would only seem to work. */
    private static void threadFailed(Thread thread, Throwable failure) {
        try {
            log().error("the thread {} failed", thread.getName(), failure);
        } finally {
            if (!thread.getName().startsWith("session-")) {
                Runtime.getRuntime().halt(1);
            }
        }
    }

    private static int run(List<String> arguments) throws IOException {
        if (arguments.size() >= 2 && arguments.getFirst().equals("serve")) {
            Path socket = Path.of(arguments.get(1));
            if (arguments.size() > 2) {
                Wall.raise(arguments.subList(2, arguments.size()));
            }
            HeapGrowth.watch();
            ControlLink.serve(socket, LinkKey.read(System.in));
            removeSockets(socket.resolveSibling(""));
            return 0;
        }
        if (arguments.size() >= 2 && arguments.getFirst().equals("confine")) {
            Wall.restrict(arguments.subList(1, arguments.size()));
            return 0;
        }
        if (arguments.size() >= 2 && arguments.getFirst().equals("install")) {
            return install(arguments.subList(1, arguments.size()));
        }
        log().error("a worker is started by its gateway; run bin/lakegate serve");
        return 2;
    }

    /** A gateway that was killed cannot do this itself. */
    private static void removeSockets(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path socket :
                    files.filter(file -> file.toString().endsWith(".socket")).toList()) {
                Files.delete(socket);
            }
        }
        try {
            Files.delete(folder);
        } catch (AccessDeniedException behindTheWall) {
            log().debug("{} is left for the gateway to remove", folder);
        }
    }

    private static int install(List<String> names) {
        Thread.ofPlatform().daemon().start(WorkerMain::exitWithGateway);
        for (String name : names) {
            try {
                ExtensionInstaller.install(name, Objects.requireNonNullElse(System.getenv("LAKEGATE_EXTENSIONS"), ""));
            } catch (IOException e) {
                String reason = e instanceof FileSystemException ? e.toString() : e.getMessage();
                log().error("cannot install the DuckDB extension {}: {}", name, reason);
                return 1;
            }
        }
        return 0;
    }

    /** An installer has no control socket, but its standard input closes with the gateway too. */
    private static void exitWithGateway() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            ProcessHandle.current().descendants().forEach(ProcessHandle::destroy);
            Runtime.getRuntime().halt(1);
        }
    }
}
