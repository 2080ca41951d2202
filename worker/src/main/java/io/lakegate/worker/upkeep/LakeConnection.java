package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.link.UpkeepPlan;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection on which upkeep reads a lake's settings, and reads and edits its metadata. */
record LakeConnection(Connection connection, Metadata metadata) {
    private static final Logger LOG = LoggerFactory.getLogger(LakeConnection.class);

    LakeConnection(Connection connection, String alias, UpkeepPlan plan) {
        this(connection, new Metadata(alias, plan.metadataSchema(), connection::query));
    }

    /** See {@link Metadata} for the templates. */
    Sql sql(@CompileTimeConstant String template, Fragment... fillings) {
        return metadata.sql(template, fillings);
    }

    Rows query(@CompileTimeConstant String template, Fragment... fillings) {
        return query(sql(template, fillings));
    }

    /** Every column is read as text, since its type depends on the kind of catalog. */
    Rows query(Sql query) {
        return connection.query("SELECT COLUMNS(*)::VARCHAR FROM ($1)", query);
    }

    void execute(@CompileTimeConstant String template, Fragment... fillings) {
        connection.execute(sql(template, fillings));
    }

    /** The lake, as the first argument of DuckLake's functions. */
    Sql alias() {
        return literal(metadata.alias());
    }

    Sql table(String schema, String name) {
        return Sql.name(List.of(metadata.alias(), schema, name));
    }

    /** A query for each table's name and folder, also of those that have been dropped. */
    Sql tablesWithFolders() {
        return sql("""
                SELECT t.table_id, s.schema_name, t.table_name, t.end_snapshot IS NULL AS is_live,
                  s.schema_name || '.' || t.table_name || if(is_live, '', ' (dropped)') AS name,
                  if(t.path_is_relative::BOOLEAN,
                     if(s.path_is_relative::BOOLEAN, $1, '') || coalesce(s.path, ''), '') || coalesce(t.path, '') AS folder
                FROM {table} t JOIN {schema} s USING (schema_id)
                QUALIFY row_number() OVER (PARTITION BY t.table_id ORDER BY t.begin_snapshot DESC) = 1""", literal(dataPath()));
    }

    /** Begins a transaction, which the work must end. If the work throws, the transaction is rolled back. */
    void transact(Runnable work) {
        connection.execute("BEGIN");
        try {
            work.run();
        } catch (RuntimeException failure) {
            try {
                connection.execute("ROLLBACK");
            } catch (EngineException alreadyEnded) {
                failure.addSuppressed(alreadyEnded);
            }
            throw failure;
        }
    }

    /** Edits the metadata in one transaction. */
    void change(Sql... statements) {
        transact(() -> {
            List.of(statements).forEach(connection::execute);
            connection.execute("COMMIT");
        });
    }

    void change(CommitLock commitLock, Sql... statements) {
        commitLock.runExclusively(connection, () -> change(statements));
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
        return query("SELECT 1 FROM duckdb_databases() WHERE readonly AND database_name = $1", alias())
                .exists();
    }

    boolean isInPostgres() {
        return query("SELECT 1 FROM ducklake_settings($1) WHERE catalog_type LIKE 'postgres%'", alias())
                .exists();
    }

    String dataPath() {
        return query("SELECT data_path FROM ducklake_settings($1)", alias())
                .text()
                .orElseThrow();
    }

    /** An option of the whole lake. DuckLake's own copy dates from the attach, and another worker may have set it. */
    Optional<String> option(String name) {
        return query("SELECT nullif(value, '') FROM {metadata} WHERE key = $1 AND scope IS NULL", literal(name))
                .text();
    }

    /** The moment that lies this SQL interval back. */
    Instant ago(String interval) {
        Sql now = number(ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()));
        Rows moment = query("SELECT epoch_us(make_timestamp($1) - $2::INTERVAL)", now, literal(interval));
        return instant(moment.getFirst().number(0));
    }

    static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    static Sql timestamp(Instant instant) {
        return Sql.of(
                "TIMESTAMPTZ $1", literal(instant.truncatedTo(ChronoUnit.MICROS).toString()));
    }
}
