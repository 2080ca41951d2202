package io.lakegate.worker.statement;

import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.RowSource;
import io.lakegate.worker.sql.declared.SequenceIds;
import io.lakegate.worker.transaction.RedoLog;
import io.lakegate.worker.transaction.SessionEngine;
import java.util.List;
import java.util.Optional;

/** Enters a write in the journal, to be run again as it was written, unless it has entered itself in a better way. */
public record RepeatablePlan(SessionEngine engine, RedoLog redoLog, Plan plan) implements Plan {
    @Override
    public List<PgType> parameterTypes() {
        return plan.parameterTypes();
    }

    @Override
    public Optional<List<Column>> columns() {
        return plan.columns();
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        SequenceIds ids = new SequenceIds();
        Outcome outcome = ids.during(() -> plan.run(parameters, formats));
        redoLog.rerun(() -> {
            if (ids.during(() -> plan.run(parameters, formats)) instanceof Outcome.Rows rows) {
                try (RowSource _ = rows.source()) {
                    engine.spoolRows();
                }
            }
        });
        return outcome;
    }

    @Override
    public void close() {
        plan.close();
    }
}
