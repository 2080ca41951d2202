package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.ddl.Script;
import io.lakegate.worker.sql.rules.Misfits;
import java.util.ArrayList;
import java.util.List;

/** A definition, or another utility statement such as TRUNCATE or GRANT. */
final class DefinitionPlan extends ScriptPlan {
    DefinitionPlan(BoundStatement statement) {
        super(statement);
    }

    @Override
    Outcome execute(Parameters parameters, List<Format> formats) {
        if (kind == StatementKind.VACUUM) {
            transaction.requireNoBlock(kind.command());
        }
        Script script = translateToRun();
        List<Long> counts = new ArrayList<>();
        List<SqlException> notices;
        try {
            // A stage that can make room for them does so, and has them forgotten.
            notices = context.environment()
                    .backend()
                    .misfits()
                    .watch(() -> script.run(step -> counts.add(runStep(step, parameters, Result::count))));
        } catch (Misfits.Found found) {
            throw found.refusal();
        }
        checkStoredRows();
        long count = counts.isEmpty() ? 0 : counts.getFirst();
        return new Outcome.Done(script.counts() ? kind.tag(count) : kind.command(), count, notices);
    }
}
