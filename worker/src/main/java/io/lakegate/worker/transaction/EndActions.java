package io.lakegate.worker.transaction;

import java.util.ArrayList;
import java.util.List;

/** What has to be released or undone, outside DuckDB, when a transaction ends or goes back to a savepoint. */
public final class EndActions {
    private record Undo(Runnable action, boolean alsoAtCommit) {}

    private final List<Undo> undos = new ArrayList<>();
    private final List<Runnable> atEnd = new ArrayList<>();

    /** Runs once the transaction has committed or rolled back. */
    void atEnd(Runnable action) {
        atEnd.add(action);
    }

    /** Runs once: when the transaction ends, or earlier if it goes back to a savepoint from before this call. */
    void releaseAtEnd(Runnable release) {
        undos.add(new Undo(release, true));
    }

    /** Runs if the transaction rolls back, wholly or to a savepoint from before this call. */
    void whenUndone(Runnable action) {
        undos.add(new Undo(action, false));
    }

    int mark() {
        return undos.size();
    }

    void rewind(int mark) {
        while (undos.size() > mark) {
            undos.removeLast().action().run();
        }
    }

    void ended(boolean committed) {
        undos.removeIf(undo -> committed && !undo.alsoAtCommit());
        rewind(0);
        atEnd.forEach(Runnable::run);
        atEnd.clear();
    }
}
