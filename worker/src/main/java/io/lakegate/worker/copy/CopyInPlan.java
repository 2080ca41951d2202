package io.lakegate.worker.copy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.FrameReader;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.message.FrontendMessage;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.load.Buffering;
import io.lakegate.worker.load.CopyLoader;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.CopyTable;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.staging.RowBuffer;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** COPY FROM STDIN. Rows reach the table in the session's transaction, so after an error none are left. */
public record CopyInPlan(SessionEngine engine, Transaction transaction, ClientLink client, Command.CopyIn copy)
        implements Plan {
    private static final StatementKind KIND = StatementKind.COPY_FROM;
    private static final long SMALL_BYTES = 8 << 20;
    private static final long KEPT_IN_MEMORY_BYTES = 1 << 20;

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        long count = load(engine, transaction, copy, loader -> {
            BackendMessages.copyInResponse(client.out(), CopyOutPlan.wireFormat(copy.options()), loader.columnCount());
            client.flush();
            receive(loader);
        });
        return new Outcome.Done("COPY " + count, count);
    }

    /** Returns the number of rows. */
    static long load(SessionEngine engine, Transaction transaction, Command.CopyIn copy, Consumer<CopyLoader> feed) {
        return into(copy.table().name(), transaction, connection -> {
            CopyDestination table =
                    CopyDestination.find(engine, transaction, copy.table().name());
            CopyTable named = CopyChecks.withoutGenerated(transaction, copy.table());
            Optional<CheckedCopy> rules = CheckedCopy.of(engine, transaction, named, table);
            Optional<CheckedCopy> checked = rules.filter(found -> !found.isNeedless());
            boolean keeps = transaction.redoLog().isRecording();
            Buffering buffering = new Buffering(
                    checked.isPresent() || keeps ? engine.shared().buffers() : null,
                    checked.isPresent() ? Long.MAX_VALUE : SMALL_BYTES,
                    rules.map(CheckedCopy::required).orElse(null));
            try (CopyLoader loader = CopyLoader.open(
                    connection,
                    table.sql(),
                    copy.table().bareName(),
                    named.columns(),
                    table.declared(),
                    copy.options(),
                    engine.settings().style(),
                    buffering)) {
                checked.ifPresent(
                        found -> found.describe(loader, loader.buffered().orElseThrow()));
                feed.accept(loader);
                long count = loader.finish();
                RowBuffer rows = loader.buffered().orElse(null);
                if (rows == null) {
                    return count;
                }
                if (keeps) {
                    keep(transaction, rows);
                }
                if (checked.isPresent()) {
                    return checked.get().insert(loader, rows);
                }
                insertRepeatably(transaction, copy.table().name(), loader.insertion(rows));
                return count;
            }
        });
    }

    /** Until the transaction ends, so that going back to a savepoint can load them again. */
    private static void keep(Transaction transaction, RowBuffer rows) {
        transaction.atEnd(rows.share()::close);
        if (rows.bytes() > KEPT_IN_MEMORY_BYTES) {
            rows.spill();
        }
    }

    private static void insertRepeatably(Transaction transaction, List<String> table, String insertion) {
        Runnable insert = () -> into(table, transaction, connection -> count(connection, insertion));
        insert.run();
        transaction.redoLog().exact("COPY", insert);
    }

    /** Runs a statement of our own that can be cancelled, and returns its count. */
    static long count(Connection connection, String sql) {
        try (Prepared statement = connection.prepare(sql);
                Result result = statement.start()) {
            return result.count();
        }
    }

    static long into(List<String> table, Transaction transaction, Function<Connection, Long> copy) {
        Connection connection = transaction.prepareToRun(KIND);
        if (transaction.pin().filter(pin -> !pin.isTemporary(table)).isPresent()) {
            transaction.requireLakeWritable(KIND);
        }
        transaction.uncommitted().add(table.getLast());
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
