package io.lakegate.worker.copy;

import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ClientLink;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.rows.RowEncoder;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Placeholders;
import io.lakegate.worker.sql.translate.Translator;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.statement.RowPlan;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;

/** COPY TO STDOUT. */
public record CopyOutPlan(
        EnginePlanner planner, SessionEngine engine, Transaction transaction, ClientLink client, Command.CopyOut copy)
        implements Plan {

    static Format wireFormat(CopyOptions options) {
        return options.format() == CopyOptions.DataFormat.BINARY ? Format.BINARY : Format.TEXT;
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        new Placeholders(copy.query().source()).requireNone();
        CopyOptions options = copy.options();
        try (RowPlan query = planner.rows(
                CopyChecks.exported(transaction, copy.query(), copy.table()), Translator.Destination.CLIENT)) {
            CopyChecks.requireExportable(transaction, copy.table(), options.forceQuote());
            List<String> names =
                    query.columns().orElseThrow().stream().map(Column::name).toList();
            try (ResultRows rows = query.stream(
                    parameters,
                    (stored, shown) -> RowEncoder.copyRows(
                            stored, shown, options, names, engine.settings().style()))) {
                BackendMessages.copyOutResponse(client.out(), wireFormat(options), names.size());
                rows.encoder().begin(client.out());
                long count = rows.send(client, Long.MAX_VALUE);
                rows.encoder().end(client.out());
                BackendMessages.signal(client.out(), BackendMessages.Signal.COPY_DONE);
                return new Outcome.Done("COPY " + count, count);
            }
        }
    }
}
