package io.lakegate.worker.execution;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.FrameReader;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.message.FrontendMessage;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.load.CopyLoader;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.StatementKind;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** COPY FROM STDIN. Rows reach the table in the session's transaction, so after an error none are left. */
public record CopyInPlan(SessionEngine engine, Transaction transaction, ClientLink client, Command.CopyIn copy)
        implements Plan {
    private static final StatementKind KIND = new StatementKind("COPY FROM", StatementKind.Effect.CHANGES_ROWS, false);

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
            try (CopyLoader loader = CopyLoader.open(
                    connection,
                    table.sql(),
                    copy.table().name().getLast(),
                    copy.table().columns(),
                    table.declared(),
                    copy.options(),
                    engine.settings().style())) {
                feed.accept(loader);
                return loader.finish();
            }
        });
    }

    static long into(List<String> table, Transaction transaction, Function<Connection, Long> copy) {
        Connection connection = transaction.toRun(KIND);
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
