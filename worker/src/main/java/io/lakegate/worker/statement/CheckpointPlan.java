package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.function.Consumer;

/** {@code [FORCE] CHECKPOINT [lake]}, which takes the same careful steps as the scheduled one. */
public record CheckpointPlan(Transaction transaction, String alias, Source source, Consumer<Connection> checkpoint)
        implements Plan {
    public CheckpointPlan {
        TokenCursor in = new TokenCursor(source);
        in.accept("force");
        in.expect("checkpoint");
        String name = in.atEnd() ? alias : in.name();
        in.expectEnd();
        if (!name.equalsIgnoreCase(alias)) {
            throw SqlState.INVALID_CATALOG_NAME
                    .error("lake \"%s\" does not exist", name)
                    .withHint("This tenant's lake is \"%s\".".formatted(alias));
        }
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        checkpoint.accept(transaction.prepareToRun(StatementKind.CHECKPOINT));
        return new Outcome.Done("CHECKPOINT");
    }
}
