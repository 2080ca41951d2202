package io.lakegate.worker.copy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.FrameReader;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.message.FrontendMessage;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.load.CopyLoader;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.change.FastPath;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.CopyTable;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.staging.RowBuffer;
import io.lakegate.worker.staging.RowBuffers;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** COPY FROM STDIN. Rows reach the table in the session's transaction, so after an error none are left. */
public record CopyInPlan(
        EnginePlanner planner, SessionEngine engine, Transaction transaction, ClientLink client, Command.CopyIn copy)
        implements Plan {
    private static final StatementKind KIND = StatementKind.COPY_FROM;
    private static final long KEPT_IN_MEMORY_BYTES = 1 << 20;

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        long count = load(planner, engine, transaction, copy, loader -> {
            BackendMessages.copyInResponse(
                    client.out(),
                    CopyOutPlan.wireFormat(copy.options()),
                    loader.target().loaded().size());
            client.flush();
            receive(loader);
        });
        return new Outcome.Done("COPY " + count, count);
    }

    /** Returns the number of rows. */
    static long load(
            EnginePlanner planner,
            SessionEngine engine,
            Transaction transaction,
            Command.CopyIn copy,
            Consumer<CopyLoader> feed) {
        List<String> name = copy.table().name();
        return into(name, transaction, connection -> {
            CopyDestination table = destination(engine, transaction, connection, copy.table());
            CheckedCopy checked =
                    table.allows(FastPath.STREAMED_COPY) ? null : new CheckedCopy(planner, engine, transaction, table);
            boolean keeps = transaction.redoLog().isRecording();
            RowBuffers buffers = checked != null || keeps ? engine.shared().buffers() : null;
            try (CopyLoader loader = new CopyLoader(
                    connection,
                    table.target(connection),
                    table.resolve(copy.options()),
                    engine.settings().style(),
                    buffers,
                    checked != null)) {
                if (checked != null) {
                    checked.describe(loader);
                }
                feed.accept(loader);
                long count = loader.finish();
                RowBuffer rows = loader.buffered().orElse(null);
                if (rows == null) {
                    return count;
                }
                if (keeps) {
                    keep(transaction, rows);
                }
                if (checked != null) {
                    return checked.insert(loader);
                }
                Sql insertion = loader.target().insertion(rows.query());
                Runnable insert = () -> into(name, transaction, current -> current.count(insertion));
                insert.run();
                transaction.redoLog().exact("COPY", insert);
                return count;
            }
        });
    }

    static CopyDestination destination(
            SessionEngine engine, Transaction transaction, Connection connection, CopyTable named) {
        engine.catalog().watch(transaction.hasStarted()).requireNoImpostor();
        return CopyDestination.find(transaction.environment(), connection, named);
    }

    /** Until the transaction ends, so that going back to a savepoint can load them again. */
    private static void keep(Transaction transaction, RowBuffer rows) {
        transaction.atEnd(rows.share()::close);
        if (rows.bytes() > KEPT_IN_MEMORY_BYTES) {
            rows.spill();
        }
    }

    static long into(List<String> table, Transaction transaction, Function<Connection, Long> copy) {
        Connection connection = transaction.prepareToRun(KIND);
        if (transaction.pin().filter(pin -> !pin.isTemporary(table)).isPresent()) {
            transaction.requireLakeWritable(KIND);
        }
        RelationName name = transaction
                .environment()
                .table(table)
                .map(RelationName::of)
                .orElseGet(() -> new RelationName("", table.getLast()));
        transaction.record(Analysis.ofWrite(KIND, name, Write.Mode.APPEND));
        try {
            return copy.apply(connection);
        } catch (EngineException e) {
            throw EngineErrors.isWriteRefusal(e) ? transaction.refusal(KIND) : e;
        }
    }

    private void receive(CopyLoader loader) {
        while (true) {
            FrameReader.Frame frame = client.read();
            switch (FrontendMessage.decode(frame.kind(), frame.body())) {
                case FrontendMessage.CopyData data -> loader.accept(data.bytes());
                case FrontendMessage.CopyDone _ -> {
                    return;
                }
                case FrontendMessage.CopyFail fail ->
                    throw new SqlException(SqlState.QUERY_CANCELED, "COPY from stdin failed: " + fail.reason());
                // A client that did not know that its statement was a COPY has sent these already.
                case FrontendMessage.Flush _, FrontendMessage.Sync _ -> {}
                case FrontendMessage.Terminate _ -> throw new ClientLink.Closed();
                default ->
                    throw new SqlException(
                            SqlState.PROTOCOL_VIOLATION,
                            "unexpected message type 0x%02X during COPY from stdin".formatted((int) frame.kind()));
            }
        }
    }
}
