package io.lakegate.worker.tablecache;

import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table's copy: an attached database, and who is reading it. It changes in place, in transactions of DuckDB's. A
 * reader gets its view of the database when its statement is planned, so no change commits while one is being planned.
 */
public final class TableCopy {
    public static final String PREFIX = "__copy_";
    static final Sql PIECE = Sql.name("@piece");
    static final Sql ROW = Sql.name("@row");

    private static final AtomicLong LAST = new AtomicLong();

    final Path file;
    final Sql database;
    final Sql table;
    final String shape;
    private final String alias = PREFIX + LAST.incrementAndGet();

    // Only the thread that changes copies uses these.
    final Map<Long, Listing.Piece> pieces = new HashMap<>();
    final Set<String> indexes = new HashSet<>();
    long rows;
    long deadRows;
    long unsavedRows;

    /** The last version that it has held whole. */
    Listing.@Nullable Version lastWhole;

    /** That of the last step, when its pieces were as they should be. */
    Listing.@Nullable Version checked;

    volatile long bytes;

    private Listing.@Nullable Version version;
    private long changes;
    private int planning;
    private int readers;
    private int readersOfOlder;
    private boolean isRetired;

    /** A transaction's use of the copy, from its first statement on it. */
    public final class Reader {
        private final long changesBefore = changes;

        private Reader() {
            readers++;
        }

        /** Whether the transaction's view of the copy is no longer the present one. */
        public boolean isBehind() {
            synchronized (TableCopy.this) {
                return changesBefore != changes;
            }
        }

        public void planned() {
            synchronized (TableCopy.this) {
                planning--;
                TableCopy.this.notifyAll();
            }
        }

        /** After DuckDB's transaction has ended. */
        public void close() {
            synchronized (TableCopy.this) {
                readers--;
                readersOfOlder -= isBehind() ? 1 : 0;
            }
        }
    }

    TableCopy(Path file, String shape, String name) {
        this.file = file;
        this.shape = shape;
        database = Sql.name(alias);
        table = Sql.name(List.of(alias, "main", name));
    }

    /**
     * A subquery with the table's rows. DuckDB uses an index only for the column that it has bound first, and it binds
     * WHERE before the select list. So that names the indexed column that the query seems to look up.
     *
     * @param following the SQL after the table's name
     */
    public Sql rows(Relation of, String following) {
        String filter = following.substring(Math.max(0, following.indexOf("WHERE ")));
        Sql first = CopyFiles.wantedIndexes(of).stream()
                .map(Sql::name)
                .filter(column -> filter.contains(column.text()))
                .min(Comparator.comparing(column -> filter.indexOf(column.text())))
                .map(column -> Sql.of(" WHERE true OR $1 IS NULL", column))
                .orElse(Sql.empty());
        return Sql.of("(SELECT * EXCLUDE ($1, $2) FROM $3$4)", PIECE, ROW, table, first);
    }

    synchronized Optional<Listing.Version> version() {
        return Optional.ofNullable(version);
    }

    /** If it is still at that version, it stays there until {@link Reader#planned} is called. */
    synchronized Optional<Reader> read(Listing.Version seen, @Nullable Reader earlier) {
        if (!seen.equals(version) || (earlier != null && earlier.isBehind())) {
            return Optional.empty();
        }
        planning++;
        return Optional.of(earlier != null ? earlier : new Reader());
    }

    /**
     * Commits a change of its rows. DuckDB can fail for good if it has to keep an index for readers of older rows, so
     * with an index this returns false unless there are none.
     *
     * @param after null if it is not whole yet
     */
    synchronized boolean change(Runnable commit, Listing.@Nullable Version after) {
        if (isInTheWay()) {
            return false;
        }
        withdraw();
        changes++;
        readersOfOlder = readers;
        commit.run();
        confirm(after);
        return true;
    }

    /** Says that its rows, as they are, are those of this version. */
    synchronized void confirm(Listing.@Nullable Version now) {
        version = isRetired ? null : now;
    }

    /** No statement chooses it until it is confirmed, and those that have chosen it have been planned on return. */
    synchronized void withdraw() {
        version = null;
        try {
            while (planning > 0) {
                wait();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException("nothing interrupts the thread that changes copies", e);
        }
    }

    synchronized boolean isInTheWay() {
        return readers > 0 && !indexes.isEmpty();
    }

    synchronized boolean hasReadersOfOlderRows() {
        return readersOfOlder > 0;
    }

    /** No statement chooses it from now on. */
    synchronized void retire() {
        isRetired = true;
        version = null;
    }

    synchronized boolean isRetired() {
        return isRetired;
    }

    /** Whether the error may come from its file. DuckDB does not always say which file has a wrong checksum. */
    public boolean mayHaveCaused(EngineException error) {
        return error.is(ErrorKind.IO, ErrorKind.SERIALIZATION, ErrorKind.TRANSACTION_CONTEXT)
                && Stream.of(file.toString(), '"' + alias + '"', "Corrupt database file")
                        .anyMatch(error::hasMarker);
    }
}
