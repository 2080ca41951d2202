package io.lakegate.worker.demo;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.config.Folders;
import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.commit.SchemaBarrier;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.upkeep.OpenTransactions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Makes those of the demo's commits that the lake does not have yet.
 *
 * <p>The demo keeps to a schema that it has created, and knows it by the log table in it. Each commit adds its own row
 * to that log, so an interruption leaves a step either done and logged, or neither. The row has a checksum of the tables
 * that later steps change, and those steps are not taken if somebody else has changed the tables since.
 */
public record DemoLoader(
        Connection connection,
        String alias,
        Path spool,
        OpenTransactions open,

        SchemaBarrier barrier,
        CommitLock commitLock,
        SharedCatalog catalog,
        Consumer<String> progress) {
    private static final String SCHEMA = "tpch";

    /** The number is the version of its columns and of the steps. */
    private static final String LOG_TABLE = "lakegate_demo_1";

    /** Gives the queries to try. If it throws, closing the connection rolls the open step back. */
    public List<String> load() throws IOException {
        connection.execute("USE $1", Sql.name(alias));
        open.began(this);
        try {
            Optional<String> own = ownSchema();
            String schema = own.orElseGet(this::unusedSchema);
            int done = own.map(this::stepsDone).orElse(0);
            if (done < Step.values().length) {
                takeSteps(schema, List.of(Step.values()).subList(done, Step.values().length));
            } else {
                progress.accept("the schema %s is filled already".formatted(schema));
            }
            return new Suggestions(connection, alias, schema).queries();
        } finally {
            open.ended(this);
        }
    }

    private Optional<String> ownSchema() {
        Sql query = Sql.of("""
                SELECT schema_name FROM duckdb_tables() WHERE database_name = $1 AND table_name = $2
                  AND regexp_full_match(schema_name, $3) ORDER BY 1""", literal(alias), literal(LOG_TABLE), literal(SCHEMA + "(_[0-9]+)?"));
        return connection.query(query).text();
    }

    private String unusedSchema() {
        Sql query = Sql.of("SELECT lower(schema_name) FROM duckdb_schemas() WHERE database_name = $1", literal(alias));
        List<String> taken = connection.query(query).texts();
        String schema = SCHEMA;
        for (int suffix = 2; taken.contains(schema); suffix++) {
            progress.accept("the schema %s is not the demo's, and is left alone".formatted(schema));
            schema = SCHEMA + "_" + suffix;
        }
        return schema;
    }

    /** At least the first, which created the log, even if the log has been emptied. */
    private int stepsDone(String schema) {
        Sql query = Sql.of("SELECT greatest(max(step), 1) FROM $1", Sql.name(List.of(schema, LOG_TABLE)));
        return connection.query(query).getFirst().integer(0);
    }

    private void takeSteps(String schema, List<Step> steps) throws IOException {
        progress.accept("generating TPC-H at scale %s for the schema %s".formatted(TpchFiles.SCALE, schema));
        // Behind its lock, DuckDB may read only there.
        Path folder = Files.createTempDirectory(spool, "__lakegate_demo_");
        try {
            TpchFiles files = TpchFiles.generate(folder);
            for (Step step : steps) {
                if (!take(schema, step, files)) {
                    progress.accept(
                            "the tables in %s have been changed, so nothing is added to them".formatted(schema));
                    return;
                }
                progress.accept(
                        "commit %d of %d: %s".formatted(step.number(), Step.values().length, step.description()));
            }
        } finally {
            Folders.delete(folder);
        }
    }

    private boolean take(String schema, Step step, TpchFiles files) {
        return step == Step.LOAD ? create(schema, files) : change(schema, step, files);
    }

    private boolean create(String schema, TpchFiles files) {
        connection.execute("BEGIN");
        barrier.enter(connection);
        try {
            connection.count(Sql.of("CREATE SCHEMA $1", Sql.name(schema)));
            use(schema);
            connection.count(
                    Sql.of("CREATE TABLE " + LOG_TABLE + " (step INTEGER, description VARCHAR, checksum VARCHAR)"));
            write(schema, Step.LOAD, files);
            catalog.commitDefinitions(() -> commitLock.commit(connection));
            return true;
        } catch (RuntimeException e) {
            // Uncommitted DDL must not outlast its place behind the barrier.
            connection.close();
            throw e;
        } finally {
            barrier.leave();
        }
    }

    /** Under the commit lock, so that no client's commit comes between the check and this one. */
    private boolean change(String schema, Step step, TpchFiles files) {
        use(schema);
        return commitLock.exclusively(connection, () -> {
            if (!isAsLeftBefore(schema, step)) {
                return false;
            }
            connection.execute("BEGIN");
            write(schema, step, files);
            commitLock.commit(connection);
            return true;
        });
    }

    private boolean isAsLeftBefore(String schema, Step step) {
        Sql logged = Sql.of("SELECT checksum FROM " + LOG_TABLE + " WHERE step = $1", number(step.number() - 1));
        Sql query = Sql.of("$1 AND checksum = $2", logged, checksum(schema));
        try {
            return connection.query(query).exists();
        } catch (EngineException e) {
            e.rethrowUnless(ErrorKind.CATALOG);
            return false;
        }
    }

    private void write(String schema, Step step, TpchFiles files) {
        Sql message = literal(step.commitMessage(schema));
        connection.execute("CALL system.main.ducklake_set_commit_message($1, 'lakegate', $2)", literal(alias), message);
        step.statements(files).forEach(connection::count);
        Sql entry = Sql.list(List.of(number(step.number()), literal(step.description()), checksum(schema)));
        connection.count(Sql.of("INSERT INTO " + LOG_TABLE + " SELECT $1", entry));
    }

    /** The names are qualified, or a dropped table could be found again in the schema main. */
    private static Sql checksum(String schema) {
        Function<String, Sql> sum =
                table -> Sql.of("(SELECT sum(hash(t)) FROM $1 AS t)", Sql.name(List.of(schema, table)));
        return Sql.of("md5(concat_ws(' ', $1))", Sql.list(Step.CHANGED_TABLES, sum));
    }

    private void use(String schema) {
        connection.execute("USE $1", Sql.name(List.of(alias, schema)));
    }
}
