package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.transaction.SessionEngine;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;

/** {@code [FORCE] CHECKPOINT [lake]}, which takes the same careful steps as the scheduled one. */
public record CheckpointPlan(SessionEngine engine, Transaction transaction, Command.Engine command) implements Plan {
    public CheckpointPlan {
        TokenCursor in = new TokenCursor(command.source());
        in.accept("force");
        in.expect("checkpoint");
        String alias = engine.shared().lake().alias();
        String name = in.atEnd() ? alias : in.name();
        in.expectEnd();
        if (!name.equalsIgnoreCase(alias)) {
            throw new SqlException(SqlState.INVALID_CATALOG_NAME, "lake \"%s\" does not exist".formatted(name))
                    .withHint("This tenant's lake is \"%s\".".formatted(alias));
        }
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        Connection connection = transaction.prepareToRun(command.kind());
        engine.shared()
                .runCheckpoint(connection, engine.settings().get("session_authorization"))
                .ifPresent(engine::warn);
        return new Outcome.Done("CHECKPOINT");
    }
}
