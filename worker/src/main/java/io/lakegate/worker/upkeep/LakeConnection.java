package io.lakegate.worker.upkeep;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.lake.Lake;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a lake's settings and the tables of its catalog. */
record LakeConnection(Connection connection, String alias, String schema) {
    private static final Logger LOG = LoggerFactory.getLogger(LakeConnection.class);

    static LakeConnection of(Lake lake, Connection connection) {
        return new LakeConnection(connection, lake.alias(), lake.upkeepPlan().metadataSchema());
    }

    /** The name under which DuckLake has attached the catalog. */
    String database() {
        return "__ducklake_metadata_" + alias;
    }

    String table(String name) {
        return "%s.%s.ducklake_%s".formatted(identifier(database()), identifier(schema), name);
    }

    /** For a name that the catalog holds. */
    String tableNamed(String name) {
        return "%s.%s.%s".formatted(identifier(database()), identifier(schema), identifier(name));
    }

    /** Puts a table's whole name in place of each {@code {name}} in SQL of our own. */
    String withTables(String sql) {
        return Pattern.compile("\\{(\\w+)}")
                .matcher(sql)
                .replaceAll(name -> Matcher.quoteReplacement(table(name.group(1))));
    }

    /** A query for each table's name and folder, also of those that have been dropped. */
    String tablesWithFolders() {
        return """
                SELECT t.table_id, s.schema_name, t.table_name, t.end_snapshot IS NULL AS is_live,
                  s.schema_name || '.' || t.table_name || if(is_live, '', ' (dropped)') AS name,
                  if(t.path_is_relative::BOOLEAN,
                     if(s.path_is_relative::BOOLEAN, %s, '') || coalesce(s.path, ''), '') || coalesce(t.path, '') AS folder
                FROM %s t JOIN %s s USING (schema_id)
                QUALIFY row_number() OVER (PARTITION BY t.table_id ORDER BY t.begin_snapshot DESC) = 1""".formatted(literal(dataPath()), table("table"), table("schema"));
    }

    /** Edits the catalog in one transaction. The statements name its tables as for {@link #withTables}. */
    void change(String... statements) {
        connection.execute("BEGIN");
        try {
            Stream.of(statements).map(this::withTables).forEach(connection::execute);
            connection.execute("COMMIT");
        } catch (EngineException e) {
            throw rolledBack(e);
        }
    }

    /** The same, under the commit lock. */
    void change(CommitLock commitLock, String... statements) {
        commitLock.exclusively(connection, () -> {
            change(statements);
            return true;
        });
    }

    /** For a write that no session's answers depend on. Says whether it was done. */
    boolean attempt(String what, Runnable write) {
        if (isReadOnly()) {
            return false;
        }
        try {
            write.run();
            return true;
        } catch (EngineException | SqlException e) {
            LOG.warn("Cannot {}, so the next worker tries again: {}", what, e.getMessage());
            return false;
        }
    }

    boolean isReadOnly() {
        return value("SELECT 1 FROM duckdb_databases() WHERE readonly AND database_name = " + lake())
                .isPresent();
    }

    /** Ends the transaction in which this failure came, unless the failure has ended it. */
    <T extends RuntimeException> T rolledBack(T failure) {
        try {
            connection.execute("ROLLBACK");
        } catch (EngineException alreadyEnded) {
            failure.addSuppressed(alreadyEnded);
        }
        return failure;
    }

    /** The lake, as the first argument of DuckLake's functions. */
    String lake() {
        return literal(alias);
    }

    /** A query's rows as text. NULL becomes the empty text. */
    List<List<String>> rows(String query) {
        return connection.rows("SELECT COLUMNS(*)::VARCHAR FROM (" + query + ")").stream()
                .map(row -> row.stream()
                        .map(cell -> Objects.requireNonNullElse(cell, ""))
                        .toList())
                .toList();
    }

    Optional<String> value(String query) {
        return rows(query).stream()
                .map(List::getFirst)
                .filter(text -> !text.isEmpty())
                .findFirst();
    }

    boolean isInPostgres() {
        return setting("catalog_type").startsWith("postgres");
    }

    String dataPath() {
        return setting("data_path");
    }

    private String setting(String name) {
        return value("SELECT %s FROM ducklake_settings(%s)".formatted(name, lake()))
                .orElseThrow();
    }

    /** An option of the whole lake. DuckLake's own copy dates from the attach, and another worker may have set it. */
    Optional<String> option(String name) {
        return value(
                "SELECT value FROM %s WHERE key = %s AND scope IS NULL".formatted(table("metadata"), literal(name)));
    }

    /** The moment that lies this SQL interval back. */
    Instant ago(String interval) {
        return instant(value("SELECT epoch_us(make_timestamp(%d) - %s::INTERVAL)"
                        .formatted(micros(Instant.now()), literal(interval)))
                .orElseThrow());
    }

    static Instant instant(String micros) {
        return Instant.EPOCH.plus(Long.parseLong(micros), ChronoUnit.MICROS);
    }

    private static long micros(Instant instant) {
        return instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1000;
    }

    static String timestamp(Instant instant) {
        return "TIMESTAMPTZ '" + instant.truncatedTo(ChronoUnit.MICROS) + "'";
    }
}
