package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.Commands;
import io.lakegate.worker.sql.command.RowInsert;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a prepared INSERT of one row for many sets of values at once. */
public final class BatchInsert {
    private static final Logger LOG = LoggerFactory.getLogger(BatchInsert.class);
    private static final Set<BaseType> NUMBERS =
            Set.of(BaseType.NUMERIC, BaseType.INT2, BaseType.INT4, BaseType.INT8, BaseType.FLOAT4, BaseType.FLOAT8);

    private final EnginePlanner planner;
    private final StatementContext context;
    private final RowInsert insert;
    private final Plan single;
    private boolean refused;

    private BatchInsert(EnginePlanner planner, RowInsert insert, Plan single) {
        this.planner = planner;
        context = planner.context();
        this.insert = insert;
        this.single = single;
    }

    /** Empty unless the INSERT, which has this plan, is of that form. */
    public static Optional<BatchInsert> of(EnginePlanner planner, Command.Engine sql, Plan plan) {
        List<PgType> types = plan.parameterTypes();
        if (!planner.context().engine().settings().rewritesSql()
                || types.isEmpty()
                || types.stream().anyMatch(type -> type.array() || type.base().isVector())) {
            return Optional.empty();
        }
        try {
            return RowInsert.of(sql.source()).map(insert -> new BatchInsert(planner, insert, plan));
        } catch (SqlException e) {
            LOG.debug("An INSERT in DuckDB's own syntax runs row by row", e);
            return Optional.empty();
        }
    }

    @SuppressWarnings("ReferenceEquality") // A plan is itself and no other.
    public boolean isFor(Plan plan) {
        return plan == single && !refused && context.engine().settings().rewritesSql();
    }

    /** Empty if these values cannot run together, and then nothing has been done. */
    public Optional<Outcome> run(List<Parameters> batch, List<Format> formats) {
        if (single instanceof WritePlan write && write.runConstant(batch)) {
            return Optional.of(new Outcome.Done(StatementKind.INSERT.tag(batch.size()), batch.size()));
        }
        if (refused) {
            return Optional.empty();
        }
        context.transaction().prepareToBind(StatementKind.INSERT);
        List<Attribute> targets = targets();
        if (targets.size() < insert.cells().size()) {
            return Optional.empty();
        }
        Optional<Parameters> lists = Parameters.asLists(batch, number -> goesIntoNumbers(number, targets));
        try (Plan whole = lists.isEmpty() ? null : describe(targets)) {
            return whole == null ? Optional.empty() : Optional.of(whole.run(lists.get(), formats));
        }
    }

    private List<Attribute> targets() {
        Optional<Relation> table = context.environment().catalog().relation(insert.table());
        return table.map(found -> insert.columns().isEmpty()
                        ? found.columns()
                        : insert.columns().stream().map(found::requireColumn).toList())
                .orElse(List.of());
    }

    private boolean goesIntoNumbers(int parameter, List<Attribute> targets) {
        List<Integer> cells = insert.cellsThatAreOnly(parameter);
        Stream<BaseType> types =
                cells.stream().map(cell -> targets.get(cell).type().base());
        return !cells.isEmpty() && types.allMatch(NUMBERS::contains);
    }

    private @Nullable Plan describe(List<Attribute> targets) {
        List<PgType> types = single.parameterTypes();
        String text = insert.overArrays(targets.stream().map(Attribute::name).toList(), types.size());
        List<Integer> oids = types.stream().map(type -> type.arrayOf().oid()).toList();
        try {
            Plan whole = planner.plan(Commands.engine(Lexer.statement(text)), oids, DescribeMode.RUNS_LATER);
            if (whole.columns().equals(single.columns())) {
                return whole;
            }
            whole.close();
        } catch (SqlException e) {
            if (e.state() == SqlState.QUERY_CANCELED) {
                throw e;
            }
            LOG.debug("A batch runs row by row", e);
        }
        refused = true;
        return null;
    }
}
