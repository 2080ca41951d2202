package io.lakegate.worker.copy;

import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.translate.Translator.Destination;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import java.util.List;

/** COPY TO STDOUT. */
public record CopyOutPlan(EnginePlanner planner, ClientLink client, Command.CopyOut copy) implements Plan {

    static Format wireFormat(CopyOptions options) {
        return options.format() == CopyOptions.DataFormat.BINARY ? Format.BINARY : Format.TEXT;
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        CopyOptions options = copy.options();
        try (CopyTo source =
                        CopyTo.describe(planner, copy.query(), copy.table(), options.forceQuote(), Destination.CLIENT);
                ResultRows rows = source.stream(options)) {
            BackendMessages.copyOutResponse(
                    client.out(), wireFormat(options), source.names().size());
            rows.encoder().begin(client.out());
            long count = rows.send(client, Long.MAX_VALUE);
            rows.encoder().end(client.out());
            BackendMessages.signal(client.out(), BackendMessages.Signal.COPY_DONE);
            return new Outcome.Done("COPY " + count, count);
        }
    }
}
