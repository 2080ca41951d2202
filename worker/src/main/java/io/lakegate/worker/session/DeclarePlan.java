package io.lakegate.worker.session;

import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.statement.StatementContext;
import java.util.List;

/** DECLARE. The query starts at once, so that the cursor sees none of the transaction's later changes. */
record DeclarePlan(
        StatementContext context, TransactionCommands block, Portals portals, Command.Declare declare, Statement query)
        implements Plan {
    @Override
    public List<PgType> parameterTypes() {
        return query.plan().parameterTypes();
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        if (!declare.hold()) {
            block.requireBlock("DECLARE CURSOR");
        }
        ValueStyle style = context.engine().settings().style();
        Portal portal = portals.add(declare.name(), () -> new Portal(declare, query, parameters, style));
        if (declare.hold()) {
            context.transaction().atEnd(() -> portal.held = true);
        }
        return new Outcome.Done("DECLARE CURSOR");
    }

    @Override
    public void close() {
        query.plan().close();
    }
}
