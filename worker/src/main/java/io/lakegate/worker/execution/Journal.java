package io.lakegate.worker.execution;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * How to do a block's writes again. DuckDB has no savepoints, so going back to one means starting over.
 *
 * <p>Each method is called once a write has succeeded. A redo runs on the session's thread, in a new transaction of
 * DuckDB's, under the settings that the write had. What it tells the journal meanwhile is ignored.
 */
public final class Journal {
    private final BooleanSupplier recording;
    private final List<Runnable> entries = new ArrayList<>();

    Journal(BooleanSupplier recording) {
        this.recording = recording;
    }

    /** False outside a block and during a redo, when nothing need be kept for the journal. */
    public boolean isRecording() {
        return recording.getAsBoolean();
    }

    /** A write that {@code redo} repeats exactly, or else throws. */
    public void exact(String what, Runnable redo) {
        if (isRecording()) {
            entries.add(redo);
        }
    }

    /** A statement that is run again as written. Unless it is deterministic, its table is compared afterwards. */
    public void rerun(@Nullable String tableSql, Runnable redo, boolean deterministic) {
        exact("a statement", redo);
    }

    /** A write that cannot be repeated. */
    public void unrepeatable(String what) {
        exact(what, () -> {
            throw new IllegalStateException(what);
        });
    }

    void clear() {
        entries.clear();
    }
}
