package io.lakegate.worker.sandbox;

import io.lakegate.config.Installation;
import io.lakegate.config.sandbox.Landlock;
import io.lakegate.config.sandbox.Reach;
import io.lakegate.config.sandbox.Reach.Access;
import io.lakegate.worker.engine.LibraryFile;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The worker restricts itself, since only it can name its own folder in /proc, which DuckDB and the JVM read. Nor
 * could the gateway start it from a restricted thread: the JDK's pooled reaper threads would inherit the limits.
 */
public final class Wall {
    /** Not the whole of /etc or /usr, where a configuration or a data folder may lie. */
    private static final String SYSTEM_FILES = """
            /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/local/bin /usr/local/lib /nix/store
            /usr/share/zoneinfo /usr/share/locale /usr/share/ca-certificates /usr/local/share/ca-certificates
            /usr/share/pki /usr/share/crypto-policies /var/lib/ca-certificates
            /etc/ld.so.cache /etc/localtime /etc/timezone /etc/os-release /etc/passwd /etc/group
            /etc/hosts /etc/host.conf /etc/resolv.conf /etc/nsswitch.conf /etc/gai.conf /etc/services /etc/protocols
            /run/systemd/resolve /run/resolvconf
            /etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/ca-bundle.pem /etc/ssl/openssl.cnf /etc/ca-certificates
            /etc/pki/tls/certs /etc/pki/tls/openssl.cnf /etc/pki/ca-trust /etc/crypto-policies
            /dev/random /dev/urandom /dev/zero
            /proc/self /proc/cgroups /proc/cpuinfo /proc/meminfo /proc/stat /proc/loadavg /proc/sys/vm /proc/net/if_inet6
            /sys/fs/cgroup /sys/devices/system/cpu /sys/kernel/mm""";

    private Wall() {}

    /** The grants are the last of this process's arguments. Where the kernel has no Landlock, nothing changes. */
    public static void raise(List<String> grants) throws IOException {
        if (!restrict(grants)) {
            // The JVM's own threads are still free, so it starts again from this one, with nothing left to raise.
            List<String> command = new ArrayList<>(
                    List.of(Files.readString(Path.of("/proc/self/cmdline")).split("\0")));
            command.subList(command.size() - grants.size(), command.size()).clear();
            // The gateway has given this short-lived JVM a small cache, in a flag that overrides the worker's own.
            command.removeIf(word -> word.startsWith("-XX:AOTCache=") && word.endsWith("/wall.aot"));
            Landlock.execute(command);
        }
    }

    /** False if the kernel could restrict only the calling thread. */
    public static boolean restrict(List<String> grants) throws IOException {
        Landlock landlock = Landlock.ofThisKernel();
        if (landlock.abi() == 0) {
            return true;
        }
        Reach reach = Reach.parse(grants);
        allowRuntime(reach);
        return landlock.restrict(reach);
    }

    private static void allowRuntime(Reach reach) throws IOException {
        for (String path : SYSTEM_FILES.split("\\s+", -1)) {
            reach.allow(Access.READ, Path.of(path));
        }
        reach.allow(Access.WRITE, Path.of("/dev/null"));
        reach.allow(Access.CONNECT, Path.of("/run/systemd/resolve"));
        reach.allow(Access.READ, Path.of(System.getProperty("java.home")));
        // Distributions keep a JDK's settings there, and link to them.
        try (DirectoryStream<Path> settings = Files.newDirectoryStream(Path.of("/etc"), "java*")) {
            settings.forEach(folder -> reach.allow(Access.READ, folder));
        }
        Path jar = Path.of(System.getProperty("java.class.path")).toRealPath();
        reach.allow(Access.READ, jar);
        reach.allow(Access.READ, jar.resolveSibling("lib"));
        // All tenants load code from the cache, so none may write there once it is behind the wall.
        reach.allow(Access.READ, LibraryFile.unpacked());
        reach.allow(Access.READ, Installation.extensionDirectory());
        Installation.bundle().ifPresent(folder -> reach.allow(Access.READ, folder));
    }
}
