package io.lakegate.worker.copy;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.FrameReader;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.message.FrontendMessage;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.load.CopyLoader;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import java.util.List;

/** COPY FROM STDIN. Rows reach the table in the session's transaction, so after an error none are left. */
public record CopyInPlan(EnginePlanner planner, ClientLink client, Command.CopyIn copy) implements Plan {

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        long count = new CopyFrom(planner.context(), planner, copy.table()).load(copy.options(), loader -> {
            int columns = loader.target().loaded().size();
            BackendMessages.copyInResponse(client.out(), CopyOutPlan.wireFormat(copy.options()), columns);
            client.flush();
            receive(loader);
        });
        return new Outcome.Done("COPY " + count, count);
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
                    throw SqlState.QUERY_CANCELED.error("COPY from stdin failed: " + fail.reason());
                // A client that did not know that its statement was a COPY has sent these already.
                case FrontendMessage.Flush _, FrontendMessage.Sync _ -> {}
                case FrontendMessage.Terminate _ -> throw new ClientLink.Closed();
                default ->
                    throw SqlState.PROTOCOL_VIOLATION.error(
                            "unexpected message type 0x%02X during COPY from stdin", (int) frame.kind());
            }
        }
    }
}
