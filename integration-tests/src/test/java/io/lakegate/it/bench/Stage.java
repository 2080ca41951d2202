package io.lakegate.it.bench;

import io.lakegate.config.Installation;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/** The running contenders, and the data in them. */
final class Stage implements AutoCloseable {
    static final int MOST_CLIENTS = 256;

    /** With room for those of the last round, which may still be closing. */
    private static final int SESSIONS = 2 * MOST_CLIENTS;

    private static final String SCHEMA =
            "lakegate_bench_" + ProcessHandle.current().pid();

    // Enough buffers to keep lineitem at scale 1 in memory, as the page cache keeps the lake's files.
    private static final List<String> POSTGRES_SETTINGS =
            List.of("timezone=UTC", "shared_buffers=2GB", "max_wal_size=4GB", "max_connections=" + SESSIONS);

    private final TpcData data;
    private final int rounds;
    private final Pattern only;

    /** Null leaves each DuckDB its default. */
    private final String memory;

    private final Gateway gateway;
    private final List<Server> servers = new ArrayList<>();
    private final Set<String> loaded = new HashSet<>();
    private final Set<String> inLake = new HashSet<>();

    Stage(TpcData data, List<Server> peers, int rounds, Pattern only, String memory) {
        this.memory = memory;
        this.only = only;
        this.data = data;
        this.rounds = rounds;
        peers.forEach(peer -> peer.execute("SELECT 1"));
        if (!Boolean.getBoolean("lakegate.test.quick-start")) {
            // A user's first gateway does this in the background.
            Product.warmUp();
        }
        String password = UUID.randomUUID().toString();
        gateway = Gateway.start("""
                users: {bench: {password: "%s", tenants: {bench: owner}}}
                tenants: {bench: {workers: {min: 1, sessions: %d%s}, settings: {lakegate.result_cache: "off"}}}
                """.formatted(password, SESSIONS, memory == null ? "" : ", memory_limit: " + memory));
        servers.add(new Server(Server.LAKEGATE, gateway.endpoint("bench", "bench", password), false));
        // Never a container: its port forwarding would count against PostgreSQL.
        Postgres postgres =
                Postgres.withTls(POSTGRES_SETTINGS, gateway.dataDirectory().resolve("tls"));
        servers.add(new Server(Server.POSTGRES, postgres.endpoint(), false));
        servers.addAll(peers);
        servers.forEach(server -> server.execute("CREATE SCHEMA " + SCHEMA));
    }

    List<Server> servers() {
        return servers;
    }

    Server lakegate() {
        return servers.getFirst();
    }

    Server postgres() {
        return servers.get(1);
    }

    Gateway gateway() {
        return gateway;
    }

    TpcData data() {
        return data;
    }

    int rounds() {
        return rounds;
    }

    /** Whether to run the query or rule of this name. */
    boolean includes(String name) {
        return only.matcher(name).find();
    }

    String description() {
        try (WireClient client = postgres().connect()) {
            return "Lakegate %s, DuckDB %s, PostgreSQL %s, Java %s; %d cores; TPC-H scale %s; %d rounds"
                    .formatted(
                            Installation.LAKEGATE_VERSION,
                            Installation.DUCKDB_VERSION,
                            client.parameters().get("server_version").split(" ")[0],
                            System.getProperty("java.version"),
                            Runtime.getRuntime().availableProcessors(),
                            data.scale(),
                            rounds);
        }
    }

    /** Loads a TPC-H table into every server on first use, and returns its name there. */
    String table(String name) throws IOException, SQLException {
        String qualified = lakeTable(name);
        if (loaded.add(name)) {
            for (Server server : servers.subList(1, servers.size())) {
                load(server, data, name, qualified);
            }
            // Otherwise PostgreSQL's first readers would pay for hint bits, and share the disk with a checkpoint.
            postgres().execute("VACUUM (FREEZE, ANALYZE) " + qualified);
            postgres().execute("CHECKPOINT");
        }
        return qualified;
    }

    /** The same, for a table that only Lakegate needs. */
    String lakeTable(String name) throws IOException, SQLException {
        String qualified = SCHEMA + "." + name;
        if (inLake.add(name)) {
            load(lakegate(), data, name, qualified);
        }
        return qualified;
    }

    /** Has Lakegate and PostgreSQL each make a table by a script, in which {rows} stands for its size. */
    void generate(String table, String script, int rows) {
        for (Server server : List.of(lakegate(), postgres())) {
            System.err.println("Generating " + table + " in " + server.name());
            try (WireClient client = session(server)) {
                client.query(script.replace("{rows}", "" + scaled(rows))).succeeded();
            }
        }
        postgres().execute("VACUUM (FREEZE, ANALYZE) " + SCHEMA + "." + table);
        postgres().execute("CHECKPOINT");
    }

    /** A session for analytic queries, which name the stage's tables without their schema. */
    WireClient session(Server server) {
        WireClient client = server.connect();
        client.query("SET work_mem = '256MB'; SET TimeZone = 'UTC'; SET search_path = " + SCHEMA)
                .succeeded();
        return client;
    }

    /** The same in an embedded DuckDB that reads Lakegate's files. */
    Connection embedded(String schema) throws IOException, SQLException {
        Connection embedded = PlainDuckDb.openLake(copyOfCatalog());
        Jdbc.execute(embedded, "USE lake." + schema, "SET TimeZone = 'UTC'");
        if (memory != null) {
            Jdbc.execute(
                    embedded,
                    "SET memory_limit = '%s'".formatted(memory.replace("B", "iB")),
                    "SET temp_directory = '%s'".formatted(Scratch.directory()));
        }
        return embedded;
    }

    /** A count that is meant for scale 1, in proportion at a smaller scale. */
    int scaled(int count) {
        return (int) Math.ceil(count * Math.min(1, data.scale()));
    }

    /** Makes the table anew, and returns its name there. */
    String emptyTable(Server server, String name, String columns) {
        String qualified = SCHEMA + "." + name;
        server.execute("DROP TABLE IF EXISTS " + qualified);
        server.execute("CREATE TABLE %s (%s)".formatted(qualified, columns));
        return qualified;
    }

    /** A new database in the stage's PostgreSQL. */
    Endpoint freshDatabase() {
        String name = Scratch.name("bench");
        postgres().execute("CREATE DATABASE " + name);
        return postgres().endpoint().withDatabase(name);
    }

    String schema() {
        return SCHEMA;
    }

    /** A catalog file admits one process, so another reads the same lake through a copy. Nothing may be writing. */
    Path copyOfCatalog() throws IOException {
        Path folder = Scratch.directory();
        try (var files = Files.newDirectoryStream(gateway.dataDirectory().resolve("tenants/bench"), "catalog.*")) {
            for (Path file : files) {
                Files.copy(file, folder.resolve(file.getFileName()));
            }
        }
        return folder.resolve("catalog.ducklake");
    }

    @Override
    public void close() {
        gateway.close();
        servers.subList(2, servers.size()).forEach(peer -> peer.execute("DROP SCHEMA " + SCHEMA + " CASCADE"));
    }

    static void load(Server server, TpcData data, String name, String qualified) throws IOException, SQLException {
        System.err.println("Loading " + name + " into " + server.name());
        server.execute("CREATE TABLE %s (%s)".formatted(qualified, data.columns(name)));
        Answers.expect(data.rows(name), server.copy(qualified, data.csv(name), 1));
    }
}
