package io.lakegate.worker.copy;

import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.rows.RowEncoder;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.CopyTable;
import io.lakegate.worker.sql.command.Placeholders;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.translate.Translator.Destination;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.RowPlan;
import io.lakegate.worker.statement.StatementContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a COPY TO: those of a query, or of a table without its generated columns. */
record CopyTo(RowPlan plan, ValueStyle style) implements AutoCloseable {
    /** @param table null for a query. A view will do, because a Delta table is one */
    static CopyTo describe(
            EnginePlanner planner,
            Command.Engine query,
            @Nullable CopyTable table,
            List<String> forceQuote,
            Destination destination) {
        new Placeholders(query.source()).requireNone();
        StatementContext context = planner.context();
        Command.Engine read = query;
        if (table != null) {
            context.transaction().prepareToBind(query.kind());
            Relation relation =
                    context.environment().catalog().relation(table.name()).orElse(null);
            if (relation != null) {
                if (relation.kind() != Relation.Kind.VIEW) {
                    CopyChecks.requireTable(relation, "from");
                }
                List<String> columns = CopyChecks.copied(relation, table.columns());
                CopyChecks.forced("FORCE_QUOTE", forceQuote, relation, columns);
                read = relation.declared().generations().isEmpty()
                        ? query
                        : new CopyTable(table.name(), columns, null).query();
            }
        }
        return new CopyTo(
                planner.rows(read, destination), context.engine().settings().style());
    }

    List<String> names() {
        return plan.columns().orElseThrow().stream().map(Column::name).toList();
    }

    /** Each row is a CopyData message in one of PostgreSQL's formats. */
    ResultRows stream(CopyOptions options) {
        return plan.stream(
                Parameters.NONE, (stored, shown) -> RowEncoder.copyRows(stored, shown, options, names(), style));
    }

    @Override
    public void close() {
        plan.close();
    }
}
