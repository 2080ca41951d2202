package io.lakegate.worker.statement;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.BatchResults;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.change.BatchOrder;
import io.lakegate.worker.sql.change.ChangePlan;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Variance;
import io.lakegate.worker.sql.query.ChangePlanner;
import io.lakegate.worker.sql.translate.Translator;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a prepared INSERT, UPDATE or DELETE for many sets of values at once. It belongs to the plan of a single run. */
public final class BatchWrite {
    private static final Logger LOG = LoggerFactory.getLogger(BatchWrite.class);

    private final WritePlan single;
    private final StatementContext context;
    private @Nullable WritePlan whole;
    private boolean refused;

    BatchWrite(WritePlan single) {
        this.single = single;
        context = single.context;
    }

    /** Empty if each run of this plan must be by itself. */
    public static Optional<BatchWrite> of(Plan plan) {
        return plan instanceof WritePlan write && write.batch.isPossible()
                ? Optional.of(write.batch)
                : Optional.empty();
    }

    private boolean isPossible() {
        List<PgType> types = single.parameterTypes();
        return !refused
                && !single.closed
                && (single.kind == StatementKind.INSERT
                        || single.kind == StatementKind.UPDATE
                        || single.kind == StatementKind.DELETE)
                && context.engine().settings().rewritesSql()
                && single.statement.text.hasPlaceholders
                && types.stream().noneMatch(type -> type.array() || type.base().isVector());
    }

    /**
     * What the runs of other sessions must agree in, for one session to do them all. Empty if this one must do its own, or
     * if a group commit gives it all that it could gain.
     */
    public Optional<List<Object>> likeness() {
        Settings settings = context.engine().settings();
        ChangePlan plan = single.statement.changes().orElse(null);
        boolean suits = plan != null
                && !plan.deferrable()
                && single.statement.text.translation().sql().variance() != Variance.HAS_EFFECT
                && !single.engineText().contains("pg_backend_pid")
                && plan.changes().stream()
                        .flatMap(change -> change.target().table().constraints().stream())
                        .noneMatch(rule -> rule.status().deferrable())
                && context.transaction().snapshot().isReadCommitted()
                && !context.engine().catalog().hasTemporaryObjects()
                && !context.engine().hasPrivateState();
        return !suits
                ? Optional.empty()
                : Optional.of(List.of(
                        single.statement.text.source.statementText(),
                        single.parameterTypes(),
                        single.statement.columns,
                        context.permissions().login().get(),
                        Map.copyOf(settings.mark().current())));
    }

    /** The positions of those that can run together first. The first of the batch is always among them. */
    public List<Integer> firstRound(List<Parameters> batch) {
        BatchOrder order = batch.size() == 1 ? null : order();
        return order == null ? List.of(0) : order.firstRound(batch, values -> values.values(order.key()));
    }

    /** Null if the statement, as its table is now, runs row by row. */
    private @Nullable BatchOrder order() {
        context.transaction().prepareToStage(single.kind == StatementKind.INSERT);
        if (!refused && (whole == null || whole.statement.isOutdated())) {
            close();
            whole = describe();
            refused = whole == null;
        }
        return whole == null ? null : whole.statement.text.translation().batch().orElseThrow();
    }

    private @Nullable WritePlan describe() {
        List<Integer> oids = new ArrayList<>();
        single.parameterTypes().forEach(type -> oids.add(type.arrayOf().oid()));
        oids.addAll(
                Collections.nCopies(oids.size(), SqlType.TEXT.array().onWire().oid()));
        Command.Engine command = new Command.Engine(single.statement.text.source, single.kind);
        WritePlan plan = new WritePlan(new BoundStatement(
                context, command, oids, Translator.Destination.CLIENT, () -> ChangePlanner.Mode.BATCH));
        try {
            plan.describe(DescribeMode.RUNS_LATER);
            List<Column> columns = plan.statement.columns;
            if (!single.statement.returnsRows
                    || columns.subList(0, columns.size() - 1).equals(single.statement.columns)) {
                return plan;
            }
        } catch (SqlException e) {
            // These classes are those of a statement's text. A cancel or a lock's timeout is the client's to hear.
            if (!List.of("0A", "22", "42").contains(e.state().code().substring(0, 2))) {
                plan.close();
                throw e;
            }
            LOG.debug("A batch runs row by row", e);
        }
        plan.close();
        return null;
    }

    /** Whether {@link #firstRound} has found that the statement runs row by row. */
    public boolean isRefused() {
        return refused;
    }

    /** Whether a {@link #firstRound} has checks that come after its rows are written. */
    public boolean mayFailAfterWriting() {
        return requireNonNull(whole).statement.changes().stream()
                .flatMap(plan -> plan.changes().stream())
                .anyMatch(change -> !change.target().triggered().isEmpty());
    }

    public long failuresAfterWriting() {
        return context.triggers().failures();
    }

    /** Runs a {@link #firstRound}. Empty if these values cannot run together, and then nothing has been done. */
    public Optional<BatchResults> run(List<Parameters> round, List<Format> formats) {
        WritePlan plan = requireNonNull(whole);
        boolean appends =
                plan.statement.text.translation().batch().orElseThrow().onlyAppends() && !single.statement.returnsRows;
        if (appends && single.runConstant(round)) {
            return Optional.of(BatchResults.oneRowEach());
        }
        Parameters lists = Parameters.asLists(round).orElse(null);
        if (lists == null) {
            return Optional.empty();
        }
        if (appends) {
            plan.run(lists, formats);
            return Optional.of(BatchResults.oneRowEach());
        }
        List<Format> all = new ArrayList<>(formats);
        all.add(Format.BINARY);
        Outcome numbered = plan.run(() -> plan.rows(lists, all));
        return Optional.of(BatchResults.of(((Outcome.Rows) numbered).source()));
    }

    public String tag(long rows) {
        return single.kind.tag(rows);
    }

    void close() {
        if (whole != null) {
            whole.close();
            whole = null;
        }
    }
}
