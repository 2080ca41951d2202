package io.lakegate.it.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** A real PostgreSQL (UTF8, C collation, UTC, SCRAM): the oracle for answers, and the home of catalogs. */
public final class Postgres {
    static final String USER = "postgres";
    static final String PASSWORD = UUID.randomUUID().toString();
    static final List<String> INITDB_OPTIONS =
            List.of("--encoding=UTF8", "--locale=C", "--lc-ctype=C.UTF-8", "--auth=scram-sha-256");

    private static final List<String> TEST_SETTINGS = List.of("timezone=UTC", "fsync=off", "max_connections=300");

    private static Postgres shared;

    private final Endpoint superuser;

    private Postgres(String host, int port) {
        superuser = new Endpoint(host, port, "postgres", USER, PASSWORD);
    }

    /** The server that all tests of a run share. */
    public static synchronized Postgres shared() {
        if (shared == null) {
            shared = Servers.dockerAnswers() ? container() : installed(TEST_SETTINGS);
        }
        return shared;
    }

    /** A new server from the installed programs, with settings such as {@code "fsync=off"}. */
    public static Postgres installed(List<String> settings) {
        return new Postgres("127.0.0.1", Unchecked.get(() -> InstalledPostgres.start(settings)));
    }

    /** The same, which also offers TLS with the folder's server.crt and server.key. */
    public static Postgres withTls(List<String> settings, Path certificates) {
        Path own = InstalledPostgres.privateCopy(certificates);
        List<String> all = new ArrayList<>(settings);
        all.addAll(List.of(
                "ssl=on",
                "ssl_cert_file='%s/server.crt'".formatted(own),
                "ssl_key_file='%s/server.key'".formatted(own)));
        return installed(all);
    }

    /** A new streaming standby of this server, which must be an {@link #installed} one. */
    public Postgres standby() {
        return new Postgres("127.0.0.1", Unchecked.get(() -> InstalledPostgres.startStandby(superuser.port())));
    }

    /** Stops an {@link #installed} server in one of pg_ctl's modes. After {@code immediate} it starts as after a crash. */
    public void stop(String mode) {
        Unchecked.run(() -> InstalledPostgres.stop(superuser.port(), mode));
    }

    /** Starts it again, at the same port. */
    public void start() {
        Unchecked.run(() -> InstalledPostgres.resume(superuser.port()));
    }

    /** The superuser's way into the database {@code postgres}. */
    public Endpoint endpoint() {
        return superuser;
    }

    public Endpoint freshDatabase() {
        String name = Scratch.name("database");
        superuser.execute("CREATE DATABASE " + name);
        return superuser.withDatabase(name);
    }

    /** Cheaper than a database, and enough for asking what PostgreSQL answers. */
    public Endpoint freshSchema() {
        return superuser.freshSchema();
    }

    private static Postgres container() {
        PostgreSQLContainer container = new PostgreSQLContainer("postgres:15")
                .withUsername(USER)
                .withPassword(PASSWORD)
                .withEnv("POSTGRES_INITDB_ARGS", String.join(" ", INITDB_OPTIONS))
                .withCommand("postgres -c " + String.join(" -c ", TEST_SETTINGS));
        container.start();
        Cleanup.atExit(container);
        return new Postgres(container.getHost(), container.getFirstMappedPort());
    }
}
