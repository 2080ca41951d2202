package io.lakegate.worker.commit;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lock.Ranges;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.change.ForeignKey;
import io.lakegate.worker.sql.change.ForeignKeyStatements;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The rowids of committed rows by their key, so that the insert of a child can lock its parent without a query.
 *
 * <p>An entry is only a guess until its row is locked. It is then known to be right if no row has left the table since it
 * was read, and is otherwise read again. The cache can only show that a parent is there, and never that one is missing.
 */
public final class ParentCache {
    /** An integer key is read with the others of its block. */
    private static final long BLOCK = 1024;

    /** After more commits than these, reading a key again is quicker than looking through them. */
    private static final long MOST_COMMITS = 500;

    private static final int LONGEST_KEY = 100;

    private record Key(long table, String column, String value) {}

    private record Entry(long id, long readAt) {}

    private final Cache<Key, Entry> entries =
            Caffeine.newBuilder().maximumSize(100_000).executor(Runnable::run).build();
    private final Cache<Long, History> histories =
            Caffeine.newBuilder().maximumSize(1000).executor(Runnable::run).build();
    private final Lake lake;
    private final SharedCatalog catalog;

    public ParentCache(Lake lake, SharedCatalog catalog) {
        this.lake = lake;
        this.catalog = catalog;
    }

    /** Whether the key is one column, whose values are equal if their texts are. */
    public static boolean suits(ForeignKey key) {
        SqlType parent = key.parent().requireColumn(key.referenced().getFirst()).type();
        SqlType child = key.child().requireColumn(key.columns().getFirst()).type();
        return key.columns().size() == 1
                && ((parent.isInteger() && child.isInteger())
                        || (parent.is(BaseType.UUID) && child.is(BaseType.UUID))
                        || (isText(parent) && isText(child)));
    }

    private static boolean isText(SqlType type) {
        return (type.is(BaseType.TEXT) || type.is(BaseType.VARCHAR)) && !type.hasLabels();
    }

    /**
     * Whether each value has a parent in the newest snapshot, and that has been locked.
     *
     * @param query runs outside any transaction
     * @param lock locks the rows with these ids, or else returns false
     */
    public boolean hold(ForeignKey key, Set<String> values, Function<Sql, Rows> query, Predicate<Ranges> lock) {
        if (values.stream().anyMatch(value -> value.length() > LONGEST_KEY)) {
            return false;
        }
        Relation parent = key.parent();
        List<Key> keys = values.stream().map(value -> keyOf(key, value)).toList();
        Map<Key, Entry> guessed = entries.getAllPresent(keys);
        if (guessed.size() < keys.size()) {
            guessed = read(key, keys, true, query);
        }
        if (guessed.size() < keys.size() || !lock.test(idsOf(guessed))) {
            return false;
        }
        long oldest = guessed.values().stream().mapToLong(Entry::readAt).min().orElseThrow();
        return histories.get(parent.oid(), _ -> new History(oldest)).lastRemoval(parent) <= oldest
                || idsOf(read(key, keys, false, query)).equals(idsOf(guessed));
    }

    private static Key keyOf(ForeignKey key, String value) {
        return new Key(key.parent().oid(), key.referenced().getFirst(), value);
    }

    private static Ranges idsOf(Map<Key, Entry> found) {
        return Ranges.of(found.values().stream().mapToLong(Entry::id).toArray());
    }

    private Map<Key, Entry> read(ForeignKey key, List<Key> keys, boolean withBlock, Function<Sql, Rows> query) {
        Relation parent = key.parent();
        long snapshot = lake.head().look().id();
        if (!GroupWrite.isUnaltered(parent, catalog.at(snapshot))) {
            return Map.of();
        }
        Sql column = Sql.name(key.referenced().getFirst());
        Sql test = Sql.of("$1 IN ($2)", column, Sql.list(keys, each -> Sql.literal(each.value())));
        if (parent.requireColumn(key.referenced().getFirst()).type().isInteger()) {
            List<Long> numbers =
                    keys.stream().map(each -> Long.valueOf(each.value())).toList();
            long first = numbers.getFirst() & -BLOCK;
            test = withBlock && numbers.size() == 1
                    ? Sql.of("$1 BETWEEN $2 AND $3", column, Sql.number(first), Sql.number(first + BLOCK - 1))
                    : Sql.of("$1 IN ($2)", column, Sql.list(numbers, Sql::number));
        }
        Map<Key, Entry> found = new HashMap<>();
        for (Row row : query.apply(Sql.of(
                "SELECT CAST($1 AS VARCHAR), CAST($2 AS BIGINT) FROM $3 WHERE $4",
                column,
                ForeignKeyStatements.id(parent),
                RelationName.of(parent).sql(lake.alias()),
                test))) {
            if (!row.isNull(1) && row.number(1) != ForeignKeyStatements.ALL_ROWS) {
                found.put(keyOf(key, row.text(0)), new Entry(row.number(1), snapshot));
            }
        }
        entries.putAll(found);
        entries.invalidateAll(
                keys.stream().filter(each -> !found.containsKey(each)).toList());
        found.keySet().retainAll(Set.copyOf(keys));
        return found;
    }

    /** Follows the commits to one table. */
    private final class History {
        private long seen;
        private long lastRemoval;

        /** How many of this worker's commits had ended before {@link #seen} was known to be the newest snapshot. */
        private long commits = -1;

        History(long first) {
            seen = first;
            lastRemoval = first;
        }

        /** A snapshot after which no row has been updated or deleted, up to this call. */
        long lastRemoval(Relation table) {
            // Outside the monitor, since callers that come together share a round trip.
            Optional<Long> newestInServer =
                    lake.catalogServer().map(_ -> lake.head().look().id());
            synchronized (this) {
                if (!lake.isOnlyProcess() || commits != lake.head().commitsBegun()) {
                    long ended = lake.head().commitsEnded();
                    advance(
                            table,
                            newestInServer.orElseGet(() -> lake.head().look().id()));
                    commits = ended;
                }
                return lastRemoval;
            }
        }

        private void advance(Relation table, long newest) {
            if (newest > seen) {
                boolean removed = newest - seen > MOST_COMMITS
                        || new ConcurrentCommits(lake.metadata(), seen, newest)
                                .had(table, ConcurrentCommits.Effect.DELETED, ConcurrentCommits.Effect.DEFINED);
                lastRemoval = removed ? newest : lastRemoval;
                seen = newest;
            }
        }
    }
}
