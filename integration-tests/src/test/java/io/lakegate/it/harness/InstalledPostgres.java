package io.lakegate.it.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Starts a throw-away cluster on loopback from the PostgreSQL programs of this machine. */
final class InstalledPostgres {
    // PostgreSQL refuses to run as root, and CI is root.
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));
    private static final String UNPRIVILEGED_USER = "nobody";
    private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");

    private static final Map<Integer, Path> HOMES = new ConcurrentHashMap<>();

    private InstalledPostgres() {}

    /** Returns the port. */
    static int start(List<String> settings) throws IOException {
        Path home = Scratch.directory();
        Path passwordFile = Files.writeString(home.resolve("password"), Postgres.PASSWORD);
        if (ROOT) {
            Command.of("chown", "-R", UNPRIVILEGED_USER, home.toString()).run().succeeded();
        }
        Command.of(program("initdb", "--pgdata=data", "--no-sync", "--username=" + Postgres.USER))
                .arguments("--pwfile=" + passwordFile)
                .arguments(Postgres.INITDB_OPTIONS.toArray(String[]::new))
                .in(home)
                .run()
                .succeeded();
        return serve(home, settings);
    }

    /** Starts a hot standby that streams from the server at this port, and returns its own port. */
    static int startStandby(int primaryPort) throws IOException {
        Path home = Scratch.directory();
        if (ROOT) {
            Command.of("chown", UNPRIVILEGED_USER, home.toString()).run().succeeded();
        }
        Command.of(program("pg_basebackup", "--pgdata=data", "--no-sync", "--checkpoint=fast", "--write-recovery-conf"))
                .arguments("--host=127.0.0.1", "--port=" + primaryPort, "--username=" + Postgres.USER)
                .env("PGPASSWORD", Postgres.PASSWORD)
                .in(home)
                .run()
                .succeeded();
        return serve(home, List.of());
    }

    private static int serve(Path home, List<String> settings) throws IOException {
        int port = Scratch.port();
        var lines = new ArrayList<>(List.of("listen_addresses='127.0.0.1'", "unix_socket_directories=''"));
        lines.add("port=" + port);
        lines.addAll(settings);
        Files.write(home.resolve("data/postgresql.conf"), lines, StandardOpenOption.APPEND);

        var stop = new ProcessBuilder(program("pg_ctl", "stop", "--pgdata=data", "--mode=immediate"));
        Cleanup.atExit(() -> stop.directory(home.toFile()).start().waitFor());
        HOMES.put(port, home);
        resume(port);
        return port;
    }

    static void stop(int port, String mode) throws IOException {
        Command.of(program("pg_ctl", "stop", "--pgdata=data", "--mode=" + mode))
                .in(HOMES.get(port))
                .run()
                .succeeded();
    }

    static void resume(int port) throws IOException {
        Path home = HOMES.get(port);
        Output started = Command.of(program("pg_ctl", "start", "--pgdata=data", "--wait", "--log=log"))
                .in(home)
                .run();
        if (started.exitCode() != 0) {
            throw new AssertionError("PostgreSQL did not start: " + started.err() + Command.read(home.resolve("log")));
        }
    }

    private static String[] program(String name, String... arguments) throws IOException {
        var words = new ArrayList<String>();
        if (ROOT) {
            words.addAll(List.of("setpriv", "--reuid=" + UNPRIVILEGED_USER, "--regid=65534", "--clear-groups"));
        }
        words.add(locate(name));
        words.addAll(List.of(arguments));
        return words.toArray(String[]::new);
    }

    /** Debian keeps the server's programs off the PATH. Version 15 is the one that Lakegate reports itself as. */
    private static String locate(String name) throws IOException {
        if (!Files.isDirectory(DEBIAN_VERSIONS)) {
            return name;
        }
        try (Stream<Path> versions = Files.list(DEBIAN_VERSIONS)) {
            return versions.sorted(Comparator.comparing((Path version) -> !version.endsWith("15")))
                    .map(version -> version.resolve("bin").resolve(name))
                    .filter(Files::isExecutable)
                    .map(Path::toString)
                    .findFirst()
                    .orElse(name);
        }
    }

    /** A copy of the folder that the server's account owns. */
    static Path privateCopy(Path folder) {
        Path copy = Scratch.directory();
        Command.of("cp", "-Rp", folder + "/.", copy.toString()).run().succeeded();
        if (ROOT) {
            Command.of("chown", "-R", UNPRIVILEGED_USER, copy.toString()).run().succeeded();
        }
        return copy;
    }
}
