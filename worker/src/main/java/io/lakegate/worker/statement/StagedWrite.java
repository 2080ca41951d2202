package io.lakegate.worker.statement;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.engine.Vector;
import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.load.ConstantRows;
import io.lakegate.worker.load.EngineForms;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.change.ChangePlan;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowCheck;
import io.lakegate.worker.sql.change.Subplan;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.MappedSql;
import io.lakegate.worker.sql.rules.Misfits;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.staging.KeyChecks;
import io.lakegate.worker.staging.RowBuffer;
import io.lakegate.worker.staging.StagedRows;
import io.lakegate.worker.transaction.RowLocking;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.Transaction;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs one translation's subplans, and hands its changes to the transaction. */
final class StagedWrite implements AutoCloseable {
    /** Gives the client's rows, which must no longer need the connection when it returns. */
    interface Reader {
        void read(Result rows, MappedSql sql);
    }

    private final StatementContext context;
    private final SessionConnection engine;
    private final Transaction transaction;
    private final Misfits misfits;
    private final BoundStatement statement;
    final ChangePlan plan;
    private final Optional<ConstantRows> constants;

    /** The first subplan of a deferrable insert. It reads no table, so its plan stays good. */
    private @Nullable PreparedSql kept;

    StagedWrite(BoundStatement statement, ChangePlan plan) {
        context = statement.context;
        engine = context.engine();
        transaction = context.transaction();
        misfits = context.environment().backend().misfits();
        this.statement = statement;
        this.plan = plan;
        ChangedTable target = plan.changes().getFirst().target();
        constants = ConstantRows.of(plan.subplans().getFirst(), target.table().columns(), plan.values());
    }

    /** Whether its rows can be deferred, and so need no transaction of DuckDB's yet. */
    boolean isDeferrable() {
        return plan.deferrable() && !plan.changes().getFirst().target().isTemporary();
    }

    /**
     * Returns the number of rows that the statement itself changed. Empty if it has changed none and must be translated
     * again: a definition has changed while it waited, or it has chosen so many rows that DuckDB should run it.
     */
    OptionalLong run(Parameters parameters, @Nullable Reader reader) {
        if (plan.changes().stream().anyMatch(change -> !change.target().isTemporary())) {
            transaction.requireLakeWritable(statement.kind);
        }
        transaction.recordReads(statement.analysis());
        plan.changes().stream()
                .filter(change -> !change.onlyInserts() || !change.settled().isEmpty())
                .forEach(change -> transaction.record(
                        Analysis.ofRead(RelationName.of(change.target().table()))));
        RowLocking locks = transaction.rowLocking();
        Map<String, RowBuffer> buffered = new LinkedHashMap<>();
        RowBuffer chosen = null;
        try {
            for (int attempt = 1; attempt == 1 || !statement.isOutdated(); attempt++) {
                prepareTables(locks);
                RowBuffer only = chosen;
                if (!misfits.watch(() -> stage(parameters, buffered, only))) {
                    lockAllRows(plan.changes().getLast());
                    break;
                }
                List<StagedRows> all = plan.changes().stream()
                        .map(change -> new StagedRows(change, requireNonNull(buffered.get(change.subplan()))))
                        .toList();
                if (makeRoomFor(all, locks)) {
                    if (locks.lock(all)) {
                        return OptionalLong.of(finish(all, parameters, buffered, reader));
                    }
                    // As in PostgreSQL, only the rows that it found at first are looked at again.
                    if (chosen == null
                            && plan.traits().contains(ChangePlan.Trait.ROW_BY_ROW)
                            && locks.hasKeptIds(all.getLast())) {
                        chosen = all.getLast().rows().share();
                    }
                } else if (chosen != null) {
                    chosen.close();
                    chosen = null;
                }
                buffered.values().forEach(RowBuffer::close);
                buffered.clear();
            }
            return OptionalLong.empty();
        } catch (EngineException e) {
            throw statement.clientError(e, null);
        } finally {
            buffered.values().forEach(RowBuffer::close);
            Optional.ofNullable(chosen).ifPresent(RowBuffer::close);
        }
    }

    /** Gives DuckDB what it must have before any row is read, since that changes the ids of the write set's rows. */
    private void prepareTables(RowLocking locks) {
        int held = transaction.locks().owner().mark();
        for (RowChange change : plan.changes()) {
            Relation table = change.target().table();
            if (!change.onlyInserts()
                    && (locks.isStarving()
                            || !Locator.hasIds(table)
                            || transaction.locks().hasAllRows(table))) {
                lockAllRows(change);
            }
        }
        if (!isDeferrable() && transaction.pendingRows().concern(statement.analysis())) {
            transaction
                    .pendingRows()
                    .flushUnreachable(statement.text.rendered().sql().text(), statement.analysis());
        }
        if (transaction.locks().owner().mark() != held) {
            locks.keepLocks();
        }
        transaction.chosenRows().begin(statement::analysis);
    }

    private void lockAllRows(RowChange change) {
        boolean keepsKeys = !change.actions().contains(RowChange.Action.DELETE)
                && change.uncheckedKeys().isEmpty();
        transaction.lockAllRows(change.target().table(), keepsKeys ? LockMode.FOR_NO_KEY_UPDATE : LockMode.FOR_UPDATE);
    }

    /** Runs the subplans. False if it has given up, because DuckDB is quicker by itself. */
    private boolean stage(Parameters parameters, Map<String, RowBuffer> buffered, @Nullable RowBuffer chosen) {
        List<Subplan> subplans = plan.subplans();
        constantRows(List.of(parameters))
                .ifPresent(rows -> buffered.put(subplans.getFirst().name(), rows));
        for (Subplan subplan : subplans.subList(buffered.size(), subplans.size())) {
            Sql sql = chosen != null
                            && subplan.name().equals(plan.changes().getLast().subplan())
                    ? Sql.of(
                            "SELECT * FROM ($1) WHERE $2 IN (SELECT $2 FROM ($3))",
                            subplan.query(),
                            Locator.ID,
                            chosen.query())
                    : subplan.query();
            PreparedSql query = buffered.isEmpty() && kept != null ? kept : prepare(sql, buffered);
            kept = buffered.isEmpty() && isDeferrable() ? query : kept;
            execute(query, parameters, result -> buffer(subplan, result, buffered));
            if (givesWay(requireNonNull(buffered.get(subplan.name())))) {
                return false;
            }
        }
        return true;
    }

    private boolean givesWay(RowBuffer rows) {
        return plan.traits().contains(ChangePlan.Trait.HAS_DIRECT_FORM)
                && new StagedRows(plan.changes().getLast(), rows).isLarge();
    }

    /** Locks all the rows of each table whose changes a write set cannot hold. False if they must then be read again. */
    private boolean makeRoomFor(List<StagedRows> all, RowLocking locks) {
        boolean areCurrent = true;
        for (StagedRows staged : all) {
            Relation table = staged.target().table();
            if (!staged.change().onlyInserts()
                    && !staged.suitsWriteSet()
                    && !transaction.locks().hasAllRows(table)) {
                long snapshot = transaction.snapshot().id();
                areCurrent &= !transaction.writeBuffer().hasRowsOf(table);
                lockAllRows(staged.change());
                locks.keepLocks();
                areCurrent &= snapshot == transaction.snapshot().id();
            }
        }
        return areCurrent;
    }

    private long finish(
            List<StagedRows> all, Parameters parameters, Map<String, RowBuffer> buffered, @Nullable Reader reader) {
        StagedRows.requireEachRowOnce(all);
        if (reader != null) {
            PreparedSql query = prepare(plan.result(), buffered);
            execute(query, parameters, result -> reader.read(result, query.sql()));
        }
        long count = all.getLast().rows().size();
        context.triggers().write(all);
        return count;
    }

    /** Runs a deferrable insert for each set of parameters, if that needs no query. Otherwise it does nothing. */
    boolean runConstant(List<Parameters> batch) {
        transaction.requireLakeWritable(statement.kind);
        try (RowBuffer rows = constantRows(batch).orElse(null)) {
            if (rows != null) {
                StagedRows staged = new StagedRows(plan.changes().getFirst(), rows);
                transaction.rowLocking().lock(List.of(staged));
                context.triggers().write(List.of(staged));
            }
            return rows != null;
        }
    }

    private Optional<RowBuffer> constantRows(List<Parameters> batch) {
        engine.connection().checkInterrupt();
        return constants.flatMap(rows -> rows.buffer(
                context.buffers(),
                batch,
                new ConstantRows.Defaults(
                        context.environment().backend().sequences(), new Lazy<>(this::transactionStart))));
    }

    private Datum.Timestamp transactionStart() {
        long micros = transaction.hasStarted()
                ? engine.claim()
                        .quickQuery(Sql.of("SELECT epoch_us(now())"))
                        .getFirst()
                        .number(0)
                : ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        return EngineForms.readTimestamp(micros);
    }

    private PreparedSql prepare(Sql query, Map<String, RowBuffer> buffered) {
        Map<String, Sql> tables = new LinkedHashMap<>();
        buffered.forEach((name, rows) -> tables.put(name, rows.query()));
        Sql whole = ChangePlan.within(tables, query);
        StatementText.Rendered rendered = statement.text.render(whole);
        return isDeferrable()
                ? statement.prepare(engine.claim(), rendered, statement.analysis())
                : statement.prepareOnce(engine.claim(), rendered);
    }

    @SuppressWarnings("ReferenceEquality") // It is the one that is kept, or not.
    private void execute(PreparedSql query, Parameters parameters, Consumer<Result> use) {
        try (Result result = query.start(parameters, DescribeMode.RUNS_LATER)) {
            use.accept(result);
        } catch (EngineException e) {
            throw EngineErrors.translate(e, query.sql());
        } finally {
            if (query != kept) {
                query.close();
            }
        }
    }

    private void buffer(Subplan subplan, Result result, Map<String, RowBuffer> buffered) {
        RowBuffer rows = context.buffers().create(result.columns());
        buffered.put(subplan.name(), rows);
        for (Chunk next = result.next(); next != null; next = result.next()) {
            try (Chunk chunk = next) {
                long before = rows.size();
                rows.add(chunk);
                List<RowCheck> checks = subplan.checks();
                // The NULL that stands for a misfit may break a rule that the value would not.
                Vector violations = checks.isEmpty() || misfits.any()
                        ? null
                        : chunk.column(rows.columns().size() - 1);
                for (int row = 0; violations != null && row < chunk.size(); row++) {
                    if (!violations.isNull(row)) {
                        throw refusal(subplan, rows, before + row, checks.get(violations.getInt(row)));
                    }
                }
            }
            if (givesWay(rows)) {
                engine.connection().abandonResult();
                return;
            }
        }
    }

    /** PostgreSQL goes row by row, so a taken key in an earlier row is what it would report. */
    private SqlException refusal(Subplan subplan, RowBuffer rows, long row, RowCheck check) {
        var rowText = requireNonNull(subplan.target()).rowText();
        return plan.changes().stream()
                .filter(change -> change.subplan().equals(subplan.name()) && change.onlyInserts())
                .flatMap(change -> transaction.writeBuffer().firstViolation(new StagedRows(change, rows)).stream())
                .filter(violation -> violation.row() < row)
                .map(KeyChecks.Violation::error)
                .findFirst()
                .orElseGet(() -> check.error().apply(KeyChecks.text(engine.claim(), rows, row, rowText.get())));
    }

    @Override
    public void close() {
        if (kept != null) {
            kept.close();
            kept = null;
        }
    }
}
