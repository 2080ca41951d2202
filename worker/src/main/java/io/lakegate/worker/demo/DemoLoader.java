package io.lakegate.worker.demo;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lakegate.config.Folders;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.transaction.SharedLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Makes those of the demo's commits that the lake does not have yet.
 *
 * <p>The demo keeps to a schema that it has created, and knows it by the log table in it. Each commit adds its own row
 * to that log, so an interruption leaves a step either done and logged, or neither. The row has a checksum of the tables
 * that later steps change, and those steps are not taken if somebody else has changed the tables since.
 */
public final class DemoLoader {
    private static final String SCHEMA = "tpch";

    /** The number is the version of its columns and of the steps. */
    private static final String LOG_TABLE = "lakegate_demo_1";

    private final SharedLake shared;
    private final Connection connection;
    private final Consumer<String> progress;
    private final String alias;

    public DemoLoader(SharedLake shared, Connection connection, Consumer<String> progress) {
        this.shared = shared;
        this.connection = connection;
        this.progress = progress;
        this.alias = shared.lake().alias();
    }

    /** Gives the queries to try. If it throws, closing the connection rolls the open step back. */
    public List<String> load() throws IOException {
        connection.execute("USE " + identifier(alias));
        shared.checkpoint().openTransactions().began(this);
        try {
            String schema = chooseSchema();
            int done = hasLog(schema) ? stepsDone(schema) : 0;
            if (done < Step.values().length) {
                takeSteps(schema, List.of(Step.values()).subList(done, Step.values().length));
            } else {
                progress.accept("the schema %s is filled already".formatted(schema));
            }
            return new Suggestions(connection, alias, schema).queries();
        } finally {
            shared.checkpoint().openTransactions().ended(this);
        }
    }

    private String chooseSchema() {
        List<String> own = column(
                "SELECT schema_name FROM duckdb_tables() WHERE database_name = $1 AND table_name = $2"
                        + " AND regexp_full_match(schema_name, $3) ORDER BY 1",
                alias,
                LOG_TABLE,
                SCHEMA + "(_[0-9]+)?");
        if (!own.isEmpty()) {
            return own.getFirst();
        }
        List<String> taken = column("SELECT lower(schema_name) FROM duckdb_schemas() WHERE database_name = $1", alias);
        String schema = SCHEMA;
        for (int suffix = 2; taken.contains(schema); suffix++) {
            progress.accept("the schema %s is not the demo's, and is left alone".formatted(schema));
            schema = SCHEMA + "_" + suffix;
        }
        return schema;
    }

    private boolean hasLog(String schema) {
        String find = "SELECT table_name FROM duckdb_tables() WHERE database_name = $1 AND schema_name = $2";
        return column(find, alias, schema).contains(LOG_TABLE);
    }

    /** At least the first, which created the log, even if the log has been emptied. */
    private int stepsDone(String schema) {
        String last = "SELECT greatest(max(step), 1)::VARCHAR FROM %s.%s".formatted(schema, LOG_TABLE);
        return Integer.parseInt(column(last).getFirst());
    }

    private void takeSteps(String schema, List<Step> steps) throws IOException {
        progress.accept("generating TPC-H at scale %s for the schema %s".formatted(TpchFiles.SCALE, schema));
        // Behind its lock, DuckDB may read only there.
        Path folder = Files.createTempDirectory(shared.lake().spoolDirectory().path(), "__lakegate_demo_");
        try {
            TpchFiles files = TpchFiles.generate(folder);
            for (Step step : steps) {
                if (!admitted(() -> step == Step.LOAD ? create(schema, files) : change(schema, step, files))) {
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

    private boolean admitted(BooleanSupplier transaction) {
        Runnable leave = shared.smallFiles().admit();
        try {
            return transaction.getAsBoolean();
        } finally {
            leave.run();
        }
    }

    private boolean create(String schema, TpchFiles files) {
        connection.execute("BEGIN");
        shared.barrier().enter(connection);
        try {
            run("CREATE SCHEMA " + schema);
            use(schema);
            run("CREATE TABLE %s (step INTEGER, description VARCHAR, checksum VARCHAR)".formatted(LOG_TABLE));
            write(schema, Step.LOAD, files);
            shared.catalog().commitDefinitions(() -> shared.commitLock().commit(connection));
            return true;
        } catch (RuntimeException e) {
            // Uncommitted DDL must not outlast its place behind the barrier.
            connection.close();
            throw e;
        } finally {
            shared.barrier().leave();
        }
    }

    /** Under the commit lock, so that no client's commit comes between the check and this one. */
    private boolean change(String schema, Step step, TpchFiles files) {
        use(schema);
        return shared.commitLock().exclusively(connection, () -> {
            if (!isAsLeftBefore(schema, step)) {
                return false;
            }
            connection.execute("BEGIN");
            write(schema, step, files);
            shared.commitLock().commit(connection);
            return true;
        });
    }

    private boolean isAsLeftBefore(String schema, Step step) {
        String match = "SELECT checksum FROM %s WHERE step = %d AND checksum = %s"
                .formatted(LOG_TABLE, step.number() - 1, checksum(schema));
        try {
            return !column(match).isEmpty();
        } catch (EngineException e) {
            if (e.is(ErrorKind.CATALOG)) {
                return false;
            }
            throw e;
        }
    }

    private void write(String schema, Step step, TpchFiles files) {
        connection.execute("CALL system.main.ducklake_set_commit_message(%s, 'lakegate', %s)"
                .formatted(literal(alias), literal(step.commitMessage(schema))));
        step.statements(files).forEach(this::run);
        run("INSERT INTO %s SELECT %d, %s, %s"
                .formatted(LOG_TABLE, step.number(), literal(step.description()), checksum(schema)));
    }

    /** The names are qualified, or a dropped table could be found again in the schema main. */
    private static String checksum(String schema) {
        return Step.CHANGED_TABLES.stream()
                .map(table -> "(SELECT sum(hash(t)) FROM %s.%s AS t)".formatted(schema, table))
                .collect(joining(", ", "md5(concat_ws(' ', ", "))"));
    }

    private void use(String schema) {
        connection.execute("USE %s.%s".formatted(identifier(alias), schema));
    }

    /** Unlike Connection.execute, it can be interrupted. */
    private void run(String sql) {
        try (Prepared prepared = connection.prepare(sql);
                Result _ = prepared.start()) {
            connection.checkInterrupt();
        }
    }

    private List<String> column(String query, String... parameters) {
        return connection.rows(query, parameters).stream()
                .map(row -> requireNonNull(row.getFirst()))
                .toList();
    }
}
