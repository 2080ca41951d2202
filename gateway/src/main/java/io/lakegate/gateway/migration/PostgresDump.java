package io.lakegate.gateway.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.config.Catalog;
import io.lakegate.config.SqlText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** A PostgreSQL catalog is saved as SQL and the text of COPY. Saving it and restoring it are one transaction each. */
record PostgresDump(Catalog.Postgres server) implements CatalogDump {
    private static final String BEFORE_ROWS = "tables.sql";
    private static final String AFTER_ROWS = "keys.sql";
    private static final Duration LOCK_PATIENCE = Duration.ofMinutes(2);

    /** lock_not_available and undefined_table: DuckLake creates and drops tables for inlined rows as it goes. */
    private static final Set<String> PASSING = Set.of("55P03", "42P01");

    @Override
    public Optional<LakeFacts> write(BackupWriter out, Path draft)
            throws IOException, SQLException, InterruptedException {
        try (PostgresCatalog catalog = PostgresCatalog.connect(server)) {
            Connection connection = catalog.connection();
            PostgresDefinitions definitions = new PostgresDefinitions(connection);
            List<String> tables = takeSnapshot(connection, definitions);
            if (tables.stream().noneMatch(table -> table.startsWith("ducklake_"))) {
                return Optional.empty();
            }
            out.add(
                    BEFORE_ROWS,
                    "the tables' definitions",
                    bytes -> bytes.write(definitions.beforeRows().getBytes(UTF_8)));
            out.add(
                    AFTER_ROWS,
                    "keys, indexes and grants",
                    bytes -> bytes.write(definitions.afterRows().getBytes(UTF_8)));
            out.note("tables", Integer.toString(tables.size()));
            for (int i = 0; i < tables.size(); i++) {
                String table = tables.get(i);
                String key = "table." + i;
                out.note(key, table);
                out.add(
                        key + ".copy",
                        "%s (table %d of %d)".formatted(table, i + 1, tables.size()),
                        bytes -> out.note(
                                key + ".rows",
                                Long.toString(copies(connection).copyOut("COPY " + table + " TO STDOUT", bytes))));
            }
            return Optional.of(facts(connection));
        }
    }

    /** The locks come before the snapshot, so that no table in it can be dropped. Not waiting for them avoids deadlocks. */
    private List<String> takeSnapshot(Connection connection, PostgresDefinitions definitions)
            throws SQLException, InterruptedException {
        Instant giveUp = Instant.now().plus(LOCK_PATIENCE);
        while (true) {
            try {
                prepare(connection);
                List<String> expected = definitions.tables();
                connection.rollback();
                Queries.execute(connection, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
                prepare(connection);
                lock(connection, expected, "ACCESS SHARE MODE NOWAIT");
                List<String> tables = definitions.tables();
                lock(connection, tables, "ACCESS SHARE MODE NOWAIT");
                return tables;
            } catch (SQLException e) {
                if (!PASSING.contains(String.valueOf(e.getSQLState()))
                        || Instant.now().isAfter(giveUp)) {
                    throw e;
                }
                connection.rollback();
                Thread.sleep(100);
            }
        }
    }

    private void prepare(Connection connection) throws SQLException {
        connection.setNetworkTimeout(Runnable::run, 0);
        Queries.execute(connection, "SET LOCAL search_path = " + SqlText.identifier(server.schema()) + """
                ; SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0;
                SET LOCAL extra_float_digits = 3; SET LOCAL IntervalStyle = postgres; SET LOCAL row_security = off""");
    }

    private static void lock(Connection connection, List<String> tables, String mode) throws SQLException {
        if (!tables.isEmpty()) {
            Queries.execute(connection, "LOCK " + String.join(", ", tables) + " IN " + mode);
        }
    }

    /** A catalog that has lost a table must still be saved before a restore. */
    private static LakeFacts facts(Connection connection) throws SQLException {
        List<String> answers = new ArrayList<>();
        for (String query : LakeFacts.QUERIES) {
            try {
                answers.addAll(Queries.column(connection, query));
            } catch (SQLException e) {
                if (!String.valueOf(e.getSQLState()).startsWith("42")) {
                    throw e;
                }
                answers.add("");
            }
            if (answers.getLast().isEmpty()) {
                break;
            }
        }
        answers.addAll(List.of("", ""));
        return LakeFacts.of(answers);
    }

    @Override
    public void restore(BackupFile backup, Step saveCurrent, Consumer<String> progress)
            throws IOException, SQLException, InterruptedException {
        try (PostgresCatalog catalog = PostgresCatalog.connect(server)) {
            Connection connection = catalog.connection();
            PostgresDefinitions current = new PostgresDefinitions(connection);
            prepare(connection);
            Queries.execute(connection, "SET LOCAL lock_timeout = '30s'");
            // Not IF NOT EXISTS, which needs the right to create schemas even where there is nothing to do.
            if (Queries.column(connection, "SELECT current_schema()").getFirst().isEmpty()) {
                Queries.execute(connection, "CREATE SCHEMA " + SqlText.identifier(server.schema()));
            }
            // A plain DuckDB cannot commit between the saving and the replacing.
            lock(connection, current.tables(), "EXCLUSIVE MODE");
            saveCurrent.run();
            drop(connection, "TABLE", current.tables());
            drop(connection, "SEQUENCE", current.sequences());
            runScript(connection, backup, BEFORE_ROWS);
            int count = Integer.parseInt(backup.get("tables"));
            for (int i = 0; i < count; i++) {
                progress.accept(
                        "restored %s (table %d of %d)".formatted(load(connection, backup, "table." + i), i + 1, count));
            }
            runScript(connection, backup, AFTER_ROWS);
            connection.commit();
        }
    }

    private static String load(Connection connection, BackupFile backup, String key) throws IOException, SQLException {
        String table = backup.get(key);
        try (InputStream in = backup.open(key + ".copy")) {
            long rows = copies(connection).copyIn("COPY " + table + " FROM STDIN", in);
            if (!Long.toString(rows).equals(backup.get(key + ".rows"))) {
                throw new IOException("%s got %d rows instead of %s".formatted(table, rows, backup.get(key + ".rows")));
            }
        }
        Queries.execute(connection, "ANALYZE " + table);
        return table;
    }

    private static void drop(Connection connection, String kind, List<String> names) throws SQLException {
        if (!names.isEmpty()) {
            Queries.execute(connection, "DROP " + kind + " " + String.join(", ", names));
        }
    }

    private static void runScript(Connection connection, BackupFile backup, String name)
            throws IOException, SQLException {
        try (InputStream in = backup.open(name)) {
            Queries.execute(connection, new String(in.readAllBytes(), UTF_8));
        }
    }

    private static CopyManager copies(Connection connection) throws SQLException {
        return connection.unwrap(PGConnection.class).getCopyAPI();
    }
}
