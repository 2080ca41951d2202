package io.lakegate.worker.copy;

import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.load.CopyLoader;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.change.FastPath;
import io.lakegate.worker.sql.command.CopyTable;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.Mentions;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.staging.RowBuffer;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.StatementContext;
import io.lakegate.worker.transaction.Transaction;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Loads rows into the table of a COPY FROM, by the fastest way that its rules allow. Each method returns their number. */
record CopyFrom(StatementContext context, EnginePlanner planner, CopyTable named) {
    private static final StatementKind KIND = StatementKind.COPY_FROM;
    private static final long KEPT_IN_MEMORY_BYTES = 1 << 20;
    private static final Sql IMPORTED = Sql.of("temp.main._lakegate_import");

    /** For data in one of PostgreSQL's formats. */
    long load(CopyOptions options, Consumer<CopyLoader> feed) {
        return write(connection -> {
            CopyDestination table = destination(connection);
            CheckedCopy checked =
                    table.allows(FastPath.STREAMED_COPY) ? null : new CheckedCopy(context, planner, table);
            Transaction transaction = context.transaction();
            boolean keeps = transaction.redoLog().isRecording();
            try (CopyLoader loader = new CopyLoader(
                    connection,
                    table.target(connection),
                    table.resolve(options),
                    context.engine().settings().style(),
                    checked != null || keeps ? context.buffers() : null,
                    checked != null)) {
                if (checked != null) {
                    checked.describe(loader);
                } else {
                    transaction.record(appends());
                }
                feed.accept(loader);
                long count = loader.finish();
                RowBuffer rows = loader.buffered().orElse(null);
                if (rows == null) {
                    return count;
                }
                if (keeps) {
                    // Going back to a savepoint may load them again.
                    transaction.atEnd(rows.share()::close);
                    if (rows.bytes() > KEPT_IN_MEMORY_BYTES) {
                        rows.spill();
                    }
                }
                if (checked != null) {
                    return checked.insert(loader);
                }
                Sql insertion = loader.target().insertion(rows.query());
                Runnable insert = () -> write(current -> {
                    transaction.record(appends());
                    return current.count(insertion);
                });
                insert.run();
                transaction.redoLog().exact("COPY", insert);
                return count;
            }
        });
    }

    /** For a file that DuckDB reads. */
    long load(String path, Sql options) {
        Sql from = Sql.of("FROM $1 ($2)", Sql.literal(path), options);
        return write(connection -> {
            CopyDestination table = destination(connection);
            context.transaction().record(appends());
            Sql name = table.translator().sql();
            Sql columns = Sql.names(table.loaded());
            if (table.allows(FastPath.DIRECT_COPY)) {
                return connection.count(Sql.of("COPY $1 ($2) $3", name, columns, from));
            }
            // By way of a table, so that DuckDB matches and converts the file's columns as it does for any other.
            connection.execute("CREATE TEMP TABLE $1 AS SELECT $2 FROM $3 LIMIT 0", IMPORTED, columns, name);
            connection.count(Sql.of("COPY $1 $2", IMPORTED, from));
            long count = new CheckedCopy(context, planner, table).insert(Sql.of("SELECT * FROM $1", IMPORTED));
            connection.execute("DROP TABLE $1", IMPORTED);
            context.transaction().redoLog().unrepeatable("COPY from a file");
            return count;
        });
    }

    private CopyDestination destination(Connection connection) {
        context.engine().catalog().watch(context.transaction().hasStarted()).requireNoImpostor();
        // A table whose defaults are refused must fail before the client is asked for data.
        context.engine().catalog().check(new Mentions(Set.of(), Set.of(Lexer.fold(named.bareName()))));
        return CopyDestination.find(
                context.environment(), connection, named, context.lake().alias());
    }

    private long write(Function<Connection, Long> copy) {
        Transaction transaction = context.transaction();
        Connection connection = transaction.prepareToRunBeside(KIND);
        if (context.engine().pin().filter(pin -> !pin.isTemporary(named.name())).isPresent()) {
            transaction.requireLakeWritable(KIND);
        }
        while (transaction.lockTables(appends(), false)) {
            // The name may now be that of another table.
        }
        try {
            return copy.apply(connection);
        } catch (EngineException e) {
            throw EngineErrors.isWriteRefusal(e) ? context.permissions().refusal(KIND) : e;
        }
    }

    private Analysis appends() {
        RelationName name = context.environment()
                .table(named.name())
                .map(RelationName::of)
                .orElseGet(() -> new RelationName("", named.bareName()));
        return Analysis.ofWrite(KIND, name, Write.Mode.APPEND);
    }
}
