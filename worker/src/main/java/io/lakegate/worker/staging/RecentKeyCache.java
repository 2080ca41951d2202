package io.lakegate.worker.staging;

import static java.util.Objects.requireNonNull;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.UniqueKey;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.LongStream;

/**
 * The highest values of keys that are one integer column, so that rows with growing keys need no query.
 *
 * <p>It can only show that a key is free, and leaves the rest to {@link KeyChecks}. So it may hold values that were
 * never written, but must lack none: its owner shows it every inserted row, and clears it after any other change.
 */
public final class RecentKeyCache {
    private static final int MAX_VALUES = 8192;
    private static final int MAX_READ = 1024;
    private static final int MAX_SHARED_KEYS = 32;
    private static final long NO_SNAPSHOT = -1;

    private record Name(long table, String key) {}

    private static final class Highest {
        final TreeSet<Long> values = new TreeSet<>();

        /** Nothing is known up to and including this value. */
        long forgotten = Long.MIN_VALUE;

        /** The table's values above this one have been read. */
        long read = Long.MAX_VALUE;

        void forget(long upTo) {
            forgotten = Math.max(forgotten, upTo);
            values.headSet(forgotten, true).clear();
        }

        /** Whether the value is surely new, if the table has been read down to it. */
        boolean add(long value) {
            return value > forgotten && values.add(value);
        }

        void trim() {
            while (values.size() > MAX_VALUES) {
                forgotten = requireNonNull(values.pollFirst());
            }
        }
    }

    private final Map<Name, Highest> byKey = new HashMap<>();
    private long snapshot = NO_SNAPSHOT;

    public void clear() {
        byKey.clear();
        snapshot = NO_SNAPSHOT;
    }

    /** Before rows are checked in this snapshot. */
    public void startAt(long newest) {
        if (newest != snapshot || byKey.size() > MAX_SHARED_KEYS) {
            byKey.clear();
        }
        snapshot = newest;
    }

    /** After a group commit of some rows. If the next starts just one snapshot later, nobody else has committed. */
    public void committed() {
        snapshot++;
    }

    /** For rows that are inserted without being shown. */
    public void forget(ChangedTable target) {
        byKey.keySet().removeIf(name -> name.table() == target.table().oid());
    }

    /**
     * Notes the keys of rows that are to be inserted, and returns those of the table's keys that they may break.
     *
     * @param table its rows so far
     */
    public List<UniqueKey> add(Connection connection, StagedRows staged, Sql table) {
        ChangedTable target = staged.target();
        RowBuffer rows = staged.rows();
        List<UniqueKey> doubtful = new ArrayList<>();
        for (UniqueKey key : target.keys()) {
            if (!key.isInteger()
                    || !addsOnlyNew(connection, new Name(target.table().oid(), key.name()), table, key, rows)) {
                doubtful.add(key);
            }
        }
        return doubtful;
    }

    private boolean addsOnlyNew(Connection connection, Name name, Sql table, UniqueKey key, RowBuffer rows) {
        Highest highest = byKey.computeIfAbsent(name, _ -> new Highest());
        if (rows.hasSpilled()) {
            highest.forget(Long.MAX_VALUE);
            return false;
        }
        long[] values = rows.integers(rows.indexOf(requireNonNull(key.column())));
        if (values.length > MAX_VALUES) {
            highest.forget(LongStream.of(values).max().orElseThrow());
            return false;
        }
        long least = LongStream.of(values).min().orElse(Long.MAX_VALUE);
        if (least > highest.forgotten && least <= highest.read) {
            read(connection, table, key, least, highest);
        }
        boolean allNew = values.length == rows.size() || !key.nullsEqual();
        for (long value : values) {
            allNew &= highest.add(value);
        }
        highest.trim();
        return allNew;
    }

    private static void read(Connection connection, Sql table, UniqueKey key, long least, Highest highest) {
        Sql column = Sql.name(requireNonNull(key.column()));
        Sql values = Sql.of("SELECT $1 FROM $2 WHERE $1 >= $3", column, table, Sql.number(least));
        Sql query = Sql.of("$1 LIMIT $2", values, Sql.number(MAX_READ));
        List<Long> found = connection.quickQuery(query).numbers();
        if (found.size() == MAX_READ) {
            highest.forget(least);
        } else {
            highest.values.addAll(found);
            highest.read = least - 1;
        }
    }
}
