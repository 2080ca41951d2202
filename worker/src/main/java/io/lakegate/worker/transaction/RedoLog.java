package io.lakegate.worker.transaction;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.schema.Lazy;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How to do a block's writes again. DuckDB has no savepoints, so going back to one means starting over.
 *
 * <p>A write is entered once it has succeeded; one that reaches DuckDB and is not entered counts as unrepeatable. A redo
 * runs on the session's thread, in a new transaction of DuckDB's, under the settings, the snapshot and the write set that it had. What it tells
 * the log meanwhile is ignored.
 */
public final class RedoLog {
    /** In characters of SQL. It bounds the memory of a long block that may never want a savepoint. */
    private static final long MAX_WEIGHT = 32_000_000;

    private static final long STATEMENT_WEIGHT = 500;

    /** @param reenter brings back the snapshot and the write set that the write had */
    private record Entry(
            String what,
            Settings.Mark settings,
            Runnable reenter,
            @Nullable Runnable redo,
            long weightSoFar) {}

    private final SessionConnection engine;
    private final Snapshots snapshots;
    private final BooleanSupplier inBlock;
    private final List<Entry> entries = new ArrayList<>();

    private final UnrepeatableTables doubtful = new UnrepeatableTables();

    /** What DuckDB has run of the write that is under way. */
    private final List<Analysis> steps = new ArrayList<>();

    private @Nullable String writing;
    private @Nullable String unentered;
    private Supplier<Runnable> surroundings = () -> () -> {};
    private long weight;
    private boolean redoing;

    public RedoLog(SessionConnection engine, Snapshots snapshots, BooleanSupplier inBlock) {
        this.snapshots = snapshots;
        this.engine = engine;
        this.inBlock = inBlock;
    }

    /** False outside a block and during a redo, when nothing need be kept for the log. */
    public boolean isRecording() {
        return !redoing && inBlock.getAsBoolean();
    }

    boolean isRedoing() {
        return redoing;
    }

    /** The statement that has just run, if it wrote and has not been entered. Its tables are compared after a redo. */
    public void rerun(Source statement, Runnable redo) {
        if (unentered == null || !isRecording()) {
            return;
        }
        weight += statement.end() - statement.start() + steps.size() * STATEMENT_WEIGHT;
        if (weight > MAX_WEIGHT) {
            unrepeatable("more statements than are kept");
        } else {
            steps.forEach(doubtful::follow);
            exact(unentered, redo);
        }
    }

    /** A write that cannot be repeated. */
    public void unrepeatable(String what) {
        exact(what, null);
    }

    /** A write that {@code redo} repeats exactly, or else throws. Without one, it cannot be repeated. */
    public void exact(String what, @Nullable Runnable redo) {
        if (!isRecording()) {
            beforehand(what, () -> {});
        } else {
            enter(what, redo);
            writing = null;
            unentered = null;
            steps.clear();
        }
    }

    /** An exact write that the running statement needs done first, and that is no part of it. */
    void beforehand(String what, Runnable redo) {
        if (isRecording()) {
            enter(what, redo);
        } else if (!redoing) {
            unentered = what;
        }
    }

    private void enter(String what, @Nullable Runnable redo) {
        entries.add(new Entry(what, engine.settings().mark(), surroundings.get(), redo, weight));
    }

    /** It is asked at each write, and what it gives is run before that write is done again. */
    void rememberWith(Supplier<Runnable> present) {
        surroundings = present;
    }

    void aboutToWrite(StatementKind kind) {
        if (!redoing) {
            writing = kind.command();
        }
    }

    void ran(Analysis analysis) {
        if (writing != null && analysis.kind().effect() != StatementKind.Effect.READS) {
            unentered = writing;
            steps.add(analysis);
        }
    }

    /** Whether it succeeded or not. Outside a block too, because a BEGIN may still make one of the transaction. */
    void statementEnded() {
        if (unentered != null
                && (entries.isEmpty() || isRecording() || entries.getLast().redo() != null)) {
            enter(unentered, null);
        }
        writing = null;
        unentered = null;
        steps.clear();
    }

    /** The place that {@link #rewind} can go back to. */
    int mark() {
        statementEnded();
        Lazy<Set<String>> macros = new Lazy<>(snapshots::macros);
        for (RelationName filled : doubtful.names(
                name -> engine.catalog().hasDefined(name) || macros.get().contains(name), this::defaults)) {
            Sql table = filled.sql(snapshots.alias());
            String what = "a statement that filled " + table.text();
            try {
                List<String> before = fingerprint(table);
                exact(what, () -> {
                    if (!fingerprint(table).equals(before)) {
                        throw lost("Running %s again gave other rows.".formatted(what));
                    }
                });
            } catch (EngineException e) {
                e.rethrowUnless(ErrorKind.CATALOG);
                // It is gone, in a way that could not be followed.
                unrepeatable(what);
            }
        }
        doubtful.clear();
        return entries.size();
    }

    private List<Analysis> defaults(RelationName table) {
        try {
            return engine.claim()
                    .query("DESCRIBE $1", table.sql(snapshots.alias()))
                    .map(column -> TokenAnalysis.ofBody(column.text(4), snapshots.alias()));
        } catch (EngineException e) {
            e.rethrowUnless(ErrorKind.CATALOG);
            return List.of();
        }
    }

    private List<String> fingerprint(Sql table) {
        return engine.claim()
                .query("SELECT concat(count(*), ' ', sum(hash(_lakegate_row))) FROM $1 AS _lakegate_row", table)
                .texts();
    }

    /** Forgets the writes after the mark, and returns whether there were any. */
    boolean rewind(int mark) {
        statementEnded();
        doubtful.clear();
        boolean any = entries.size() > mark;
        entries.subList(mark, entries.size()).clear();
        weight = entries.isEmpty() ? 0 : entries.getLast().weightSoFar();
        return any;
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    void requireRepeatable() {
        for (Entry entry : entries) {
            if (entry.redo() == null) {
                throw lost("Before the savepoint it ran %s, which cannot be repeated.".formatted(entry.what()));
            }
        }
    }

    void redo() {
        Settings settings = engine.settings();
        Settings.Mark now = settings.mark();
        redoing = true;
        try {
            for (Entry entry : entries) {
                settings.revert(entry.settings());
                entry.reenter().run();
                requireNonNull(entry.redo()).run();
            }
        } finally {
            redoing = false;
            settings.revert(now);
        }
    }

    static SqlException lost(String why) {
        return SqlState.SERIALIZATION_FAILURE
                .error("could not serialize access: the state at the savepoint cannot be rebuilt")
                .withDetail(why)
                .withHint("Roll the transaction back and run it again.");
    }
}
