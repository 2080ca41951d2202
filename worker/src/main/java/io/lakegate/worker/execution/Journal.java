package io.lakegate.worker.execution;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.StatementKind;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How to do a block's writes again. DuckDB has no savepoints, so going back to one means starting over.
 *
 * <p>A write is entered once it has succeeded; one that reaches DuckDB and is not entered counts as unrepeatable. A redo
 * runs on the session's thread, in a new transaction of DuckDB's, under the settings that the write had. What it tells
 * the journal meanwhile is ignored.
 */
public final class Journal {
    private static final Pattern HARMLESS = Pattern.compile("(?i)[\\s(]*(?:SELECT|FROM|SET|VALUES)\\b");
    private static final Pattern OUTSIDE_THE_LAKE = Pattern.compile("(?i)delta\\.main\\.|\\bread_\\w+\"?\\(");

    /** These write through an appender or a function, so that no statement's first word tells of it. */
    private static final Set<String> WRITE_UNSEEN = Set.of("COPY", "COPY FROM", "SELECT");

    private record Entry(
            String what, Settings.Mark settings, @Nullable Runnable redo) {}

    private final SessionEngine engine;
    private final BooleanSupplier inBlock;
    private final List<Entry> entries = new ArrayList<>();

    /** The tables whose rows a redo might get wrong, and which have not been fingerprinted since. */
    private final Set<String> doubtful = new LinkedHashSet<>();

    private @Nullable String writing;
    private @Nullable String unentered;
    private boolean readOutside;
    private boolean redoing;

    Journal(SessionEngine engine, BooleanSupplier inBlock) {
        this.engine = engine;
        this.inBlock = inBlock;
    }

    /** False outside a block and during a redo, when nothing need be kept for the journal. */
    public boolean isRecording() {
        return !redoing && inBlock.getAsBoolean();
    }

    boolean isRedoing() {
        return redoing;
    }

    /** A write that {@code redo} repeats exactly, or else throws. */
    public void exact(String what, Runnable redo) {
        enter(what, redo);
    }

    /** A statement that is run again as written. Unless it is deterministic, its table is compared afterwards. */
    public void rerun(@Nullable String tableSql, Runnable redo, boolean deterministic) {
        // A statement that is itself deterministic may carry doubtful rows on into its own table.
        if (isRecording() && tableSql != null && (!deterministic || readOutside || !doubtful.isEmpty())) {
            doubtful.add(tableSql);
        }
        enter("a statement with a volatile result", deterministic || tableSql != null ? redo : null);
    }

    /** A write that cannot be repeated. */
    public void unrepeatable(String what) {
        enter(what, null);
    }

    private void enter(String what, @Nullable Runnable redo) {
        if (isRecording()) {
            entries.add(new Entry(what, engine.settings().mark(), redo));
            writing = null;
            unentered = null;
            readOutside = false;
        }
    }

    void aboutToWrite(StatementKind kind) {
        if (!redoing) {
            writing = kind.name();
            if (WRITE_UNSEEN.contains(writing)) {
                unentered = writing;
            }
        }
    }

    /** Told of each statement that DuckDB has run. */
    void ran(String sql) {
        if (writing != null) {
            if (!HARMLESS.matcher(sql).lookingAt()) {
                unentered = writing;
            }
            readOutside = readOutside
                    || (isRecording() && OUTSIDE_THE_LAKE.matcher(sql).find());
        }
    }

    /** Whether it succeeded or not. Outside a block too, because a BEGIN may still make one of the transaction. */
    void statementEnded() {
        if (unentered != null && (entries.isEmpty() || isRecording())) {
            entries.add(new Entry(unentered, engine.settings().mark(), null));
        }
        writing = null;
        unentered = null;
        readOutside = false;
    }

    /** The place that {@link #rewind} can go back to. */
    int mark() {
        statementEnded();
        for (String table : List.copyOf(doubtful)) {
            String what = "a statement with a volatile result in " + table;
            try {
                List<?> before = fingerprint(table);
                enter(what, () -> {
                    if (!fingerprint(table).equals(before)) {
                        throw lost("Running %s again gave other rows.".formatted(what));
                    }
                });
            } catch (EngineException e) {
                if (!e.type().equals("Catalog")) {
                    throw e;
                }
                // It has been renamed or dropped.
                enter(what, null);
            }
            doubtful.remove(table);
        }
        return entries.size();
    }

    private List<?> fingerprint(String table) {
        return engine.claim()
                .rows("SELECT count(*)::VARCHAR, sum(hash(_lakegate_row::VARCHAR))::VARCHAR FROM %s AS _lakegate_row"
                        .formatted(table));
    }

    /** Forgets the writes after the mark, and returns whether there were any. */
    boolean rewind(int mark) {
        statementEnded();
        doubtful.clear();
        boolean any = entries.size() > mark;
        entries.subList(mark, entries.size()).clear();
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
                requireNonNull(entry.redo()).run();
            }
        } finally {
            redoing = false;
            settings.revert(now);
        }
    }

    static SqlException lost(String why) {
        return new SqlException(
                        SqlState.SERIALIZATION_FAILURE,
                        "could not serialize access: the state at the savepoint cannot be rebuilt")
                .withDetail(why)
                .withHint("Roll the transaction back and run it again.");
    }
}
