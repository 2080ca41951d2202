package io.lakegate.worker.transaction;

import io.lakegate.worker.errors.EngineErrors;
import io.lakegate.worker.lock.Lock;
import io.lakegate.worker.lock.LockOwner;
import io.lakegate.worker.lock.Ranges;
import io.lakegate.worker.lock.Space;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RowLock;
import io.lakegate.worker.sql.change.RowKind;
import io.lakegate.worker.sql.rules.RowChoice;
import io.lakegate.worker.staging.NeededLocks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** Gathers the rows that the running statement's locking clauses choose. Several of DuckDB's threads may call at once. */
public final class ChosenRows implements RowChoice {
    /** @param isExact false if the ids are so many that they also cover gaps */
    record Chosen(RowLock asked, Ranges ids, boolean isExact) {
        Lock lock() {
            return new Lock(Space.ROWS, asked.table().oid(), asked.mode(), ids);
        }
    }

    private static final class Gathered {
        private LongStream.Builder latest = LongStream.builder();
        private Ranges ids = Ranges.NONE;
        private long count;

        void add(long id) {
            latest.add(id);
            if (++count % NeededLocks.MOST_RANGES == 0) {
                ids = all();
                latest = LongStream.builder();
            }
        }

        Ranges all() {
            return ids.union(Ranges.of(latest.build().toArray())).coarsened(NeededLocks.MOST_RANGES);
        }
    }

    private final LockOwner owner;
    private final Map<Integer, Ranges> refused = new ConcurrentHashMap<>();
    private final Map<Integer, Gathered> chosen = new TreeMap<>();
    private Supplier<Analysis> statement = () -> Analysis.NONE;

    ChosenRows(LockOwner owner) {
        this.owner = owner;
    }

    /** Before each attempt. The statement may still be translated again. */
    public synchronized void begin(Supplier<Analysis> analysis) {
        statement = analysis;
        refused.clear();
        chosen.clear();
    }

    @Override
    public boolean isFree(int lock, long row) {
        Ranges held = refused.get(lock);
        held = held == null ? refusedNow(lock) : held;
        return switch (RowKind.of(row)) {
            case NUMBERED, PLACED -> !held.contains(row);
            case WRITTEN, PENDING -> true;
            case UNKNOWN -> held.isEmpty();
        };
    }

    private synchronized Ranges refusedNow(int lock) {
        return refused.computeIfAbsent(
                lock,
                _ -> asked(lock)
                        .map(asked -> EngineErrors.translating(() ->
                                owner.heldByOthers(Space.ROWS, asked.table().oid(), asked.mode())))
                        .orElse(Ranges.NONE));
    }

    /** Empty in a redo, and for a client that calls the function by hand. */
    private Optional<RowLock> asked(int lock) {
        List<RowLock> all = statement.get().rowLocks();
        return lock >= 0 && lock < all.size() ? Optional.of(all.get(lock)) : Optional.empty();
    }

    @Override
    public synchronized void choose(int lock, long row) {
        if (asked(lock).isPresent() && (RowKind.of(row).isShared() || RowKind.of(row) == RowKind.UNKNOWN)) {
            chosen.computeIfAbsent(lock, _ -> new Gathered()).add(row);
        }
    }

    public synchronized boolean isEmpty() {
        return chosen.isEmpty();
    }

    /** Rows that cannot be told apart are all locked. */
    synchronized List<Chosen> take() {
        List<Chosen> all = new ArrayList<>();
        chosen.forEach((lock, gathered) -> {
            Ranges ids = gathered.all();
            boolean areKnown = !ids.contains(RowKind.UNKNOWN.first());
            Ranges wanted = (areKnown ? ids : Ranges.ALL).minus(refused.getOrDefault(lock, Ranges.NONE));
            all.add(new Chosen(
                    asked(lock).orElseThrow(), wanted, areKnown && gathered.count <= NeededLocks.MOST_RANGES));
        });
        begin(statement);
        return all;
    }
}
