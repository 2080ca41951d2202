package io.lakegate.worker.copy;

import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.worker.catalog.StoredTypes;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.load.CopyLoader;
import io.lakegate.worker.load.CopyTarget;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.change.FastPath;
import io.lakegate.worker.sql.command.CopyTable;
import io.lakegate.worker.sql.command.FileFormat;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.Mentions;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.staging.RowBuffer;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.StatementContext;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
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
        Transaction transaction = context.transaction();
        int locks = transaction.locks().owner().mark();
        return write(connection -> {
            CopyDestination table = destination(connection);
            CheckedCopy checked = new CheckedCopy(context, planner, table);
            boolean stages = !table.allows(FastPath.STREAMED_COPY);
            CopyTarget target = table.target(connection);
            boolean buffers = stages || transaction.redoLog().isRecording() || target.hasPlainNumerics();
            try (CopyLoader loader = new CopyLoader(
                    connection,
                    target,
                    table.resolve(options),
                    context.engine().settings().style(),
                    buffers ? context.buffers() : null,
                    stages)) {
                if (stages) {
                    checked.describe(loader);
                }
                long count = read(loader, feed);
                if (!loader.isStaged()) {
                    loader.buffered().forEach(rows -> insert(target.insertion(rows.query())));
                    return count;
                }
                if (loader.hasStreamed()) {
                    transaction.redoLog().unrepeatable(KIND.command());
                    return count - loader.buffered().getFirst().size() + checked.insert(loader);
                }
                if (loader.hasMisfits()) {
                    // Two loads that kept their locks could not both move a point. The INSERT locks the table again.
                    transaction.locks().owner().releaseSince(locks);
                }
                return checked.insert(loader);
            }
        });
    }

    private long read(CopyLoader loader, Consumer<CopyLoader> feed) {
        Transaction transaction = context.transaction();
        Analysis appends = appends();
        long count;
        try {
            feed.accept(loader);
            count = loader.finish();
        } finally {
            if (loader.hasStreamed()) {
                transaction.record(appends);
            }
        }
        for (RowBuffer rows : transaction.redoLog().isRecording() ? loader.buffered() : List.<RowBuffer>of()) {
            // Going back to a savepoint may load them again.
            transaction.atEnd(rows.share()::close);
            if (rows.bytes() > KEPT_IN_MEMORY_BYTES) {
                rows.spill();
            }
        }
        return count;
    }

    private void insert(Sql insertion) {
        Runnable insert = () -> write(connection -> {
            context.transaction().record(appends());
            return connection.count(insertion);
        });
        insert.run();
        context.transaction().redoLog().exact("COPY", insert);
    }

    /** For a file that DuckDB reads. */
    long load(String path, FileFormat.OfDuckDb format) {
        Sql from = Sql.of("FROM $1 ($2)", Sql.literal(path), format.options());
        return write(connection -> {
            CopyDestination table = destination(connection);
            context.transaction().record(appends());
            Sql name = table.translator().sql();
            Sql columns = Sql.names(table.loaded());
            if (table.allows(FastPath.DIRECT_COPY)
                    || (format.parquet() && table.allowsDirectCopy(typesIn(path, connection)))) {
                return connection.count(Sql.of("COPY $1 ($2) $3", name, columns, from));
            }
            // By way of a table, so that DuckDB matches and converts the file's columns as it does for any other.
            connection.execute("CREATE TEMP TABLE $1 AS SELECT $2 FROM $3 LIMIT 0", IMPORTED, table.unrounded(), name);
            connection.count(Sql.of("COPY $1 $2", IMPORTED, from));
            long count = new CheckedCopy(context, planner, table).insert(Sql.of("SELECT * FROM $1", IMPORTED));
            connection.execute("DROP TABLE $1", IMPORTED);
            context.transaction().redoLog().unrepeatable("COPY from a file");
            return count;
        });
    }

    private static List<SqlType> typesIn(String parquet, Connection connection) {
        try (Prepared file = connection.prepare(Sql.of("FROM read_parquet($1)", Sql.literal(parquet)))) {
            return file.columns().stream()
                    .map(column -> StoredTypes.typeOf(column.type()))
                    .toList();
        }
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
        context.environment()
                .table(named.name())
                .ifPresent(table -> CopyDestination.requireMayLoad(context.environment(), table, named.columns()));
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
