package io.lakegate.it.harness;

/** The run's PgBouncer, which pools by transaction in front of every database of {@link Postgres#shared}. */
public final class PgBouncer {
    private static PgBouncer shared;

    private final int port = Scratch.port();

    private PgBouncer(Endpoint server, String poolMode) {
        // It refuses to run as root.
        boolean isRoot = Servers.dockerAnswers() || "root".equals(System.getProperty("user.name"));
        String configuration = """
                [databases]
                * = host=%s port=%d user=%s password=%s
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = any
                pool_mode = %s
                ignore_startup_parameters = extra_float_digits
                %s
                """.formatted(
                        server.host(),
                        server.port(),
                        server.user(),
                        server.password(),
                        port,
                        poolMode,
                        isRoot ? "user = nobody" : "");
        Servers.proxy(configuration, port, "pgbouncer");
    }

    public static synchronized PgBouncer shared() {
        if (shared == null) {
            shared = new PgBouncer(Postgres.shared().endpoint(), "transaction");
        }
        return shared;
    }

    /** The way to a database through a new PgBouncer, which pools by session or by transaction. */
    public static Endpoint inFrontOf(Endpoint database, String poolMode) {
        return new PgBouncer(database, poolMode).before(database);
    }

    public static String version() {
        return Command.of(Servers.locate("pgbouncer"), "--version")
                .run()
                .lines()
                .getFirst()
                .replace("PgBouncer ", "");
    }

    /** The way to the same database through the pool. */
    public Endpoint before(Endpoint database) {
        return new Endpoint("127.0.0.1", port, database.database(), database.user(), database.password());
    }
}
