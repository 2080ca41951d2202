package io.lakegate.worker.lake;

import static java.util.Objects.requireNonNull;

import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.SnapshotHooks.Snapshot;
import io.lakegate.worker.sql.fragment.Sql;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lake's newest snapshot, and the snapshot in which each table last changed. One look at the catalog gives both, and
 * the catalog model, the result cache and the local copies all follow from it.
 */
public final class LakeHead {
    /** Stands for a table that every change of a definition changes. */
    public static final long DEFINITIONS = -1;

    /** Stands for a table that every commit changes. */
    public static final long EVERYTHING = -2;

    /** After more commits than this between two looks, every table counts as changed. */
    private static final int MOST_COMMITS = 1000;

    private static final int MOST_TABLES = 100_000;
    private static final Duration RECENT = Duration.ofSeconds(1);

    /** It may also match inside a name, which only reports too much. */
    private static final Pattern CHANGE = Pattern.compile("(?:^|,)([a-z_]+):([0-9]{1,18})(?=,|$)");

    private static final String COMMITS = """
            SELECT snapshot_id, schema_version, next_catalog_id, next_file_id, changes_made, $5
            FROM (SELECT * FROM $1 WHERE snapshot_id >= greatest($3, (SELECT max(snapshot_id) FROM $1) - $4)) s
            LEFT JOIN (SELECT * FROM $2 WHERE snapshot_id > $3) c USING (snapshot_id) ORDER BY snapshot_id""";

    /** Another role may have made tables of inlined deletes since the last snapshot. */
    private static final String INLINED_DELETES = """
            CASE WHEN snapshot_id > $2 THEN (SELECT string_agg(substr(relname, 25), ',') FROM pg_catalog.pg_class
              WHERE relname >= 'ducklake_inlined_delete_0' AND relname < 'ducklake_inlined_delete_:'
              AND relname ~ '_[0-9]{1,18}$' AND relnamespace = $1::regnamespace) END""";

    private final Lake lake;
    private final Object looking = new Object();
    private final AtomicLong looks = new AtomicLong();
    private final AtomicLong commitsBegun = new AtomicLong();
    private final AtomicLong commitsEnded = new AtomicLong();
    private volatile Runnable afterCommit = () -> {};
    private long answeredLook;
    private volatile long followedAt;
    private volatile long commitsSeen = -1;

    private final Map<Long, Long> changedAt = new HashMap<>();
    private final Map<Long, Long> inlinedDeleteAt = new HashMap<>();
    private volatile @Nullable Snapshot newest;
    private volatile long era;

    /** The changes are known of all later snapshots. */
    private long floor;

    LakeHead(Lake lake) {
        this.lake = lake;
    }

    /** Every commit of this process must go through here. */
    public void committing(Runnable commit) {
        commitsBegun.incrementAndGet();
        try {
            commit.run();
        } finally {
            commitsEnded.incrementAndGet();
            afterCommit.run();
        }
    }

    /** The action must be quick, since the commit lock may still be held. */
    public void afterEachCommit(Runnable action) {
        afterCommit = action;
    }

    /** How many commits of this process have ended, in whatever way. */
    public long commitsEnded() {
        return commitsEnded.get();
    }

    /** With the one that is under way. */
    public long commitsBegun() {
        return commitsBegun.get();
    }

    /** No commit that was acknowledged before this call is newer. Callers that come together share a round trip. */
    public Snapshot look() {
        if (!lake.isOnlyProcess() || commitsSeen != commitsBegun.get()) {
            long begunBefore = looks.get();
            synchronized (looking) {
                if (answeredLook <= begunBefore) {
                    long number = looks.incrementAndGet();
                    long ended = commitsEnded.get();
                    follow();
                    followedAt = System.nanoTime();
                    commitsSeen = ended;
                    answeredLook = number;
                }
            }
        }
        return requireNonNull(newest);
    }

    /** That of the last look. It costs no query, unless there has been none, or that was before this snapshot. */
    public Snapshot atLeast(long snapshot) {
        Snapshot known = newest;
        return known != null && known.id() >= snapshot ? known : look();
    }

    /** That of the last look, if it has only just been taken. */
    public Snapshot recent() {
        return isRecent(followedAt) ? atLeast(0) : look();
    }

    public static boolean isRecent(long nanoTime) {
        return System.nanoTime() - nanoTime < RECENT.toNanos();
    }

    /** The snapshot of a look that has only just been taken. Since an older one, the catalog may have been put back. */
    OptionalLong justSeen() {
        boolean isRecent = isRecent(followedAt);
        Snapshot known = newest;
        return isRecent && known != null ? OptionalLong.of(known.id()) : OptionalLong.empty();
    }

    private void follow() {
        Snapshot known = newest;
        List<Row> commits = known == null ? List.of() : commits(known.id(), MOST_COMMITS);
        if (commits.isEmpty()) {
            // If one was known, the catalog has been put back to an older state.
            forget();
            commits = commits(0, 0);
            known = null;
        }
        Row last = commits.getLast();
        if (lake.hasCatalogServer() && (known == null || last.number(0) > known.id())) {
            Stream<String> tables = Stream.of(last.text(5).split(",")).filter(table -> !table.isEmpty());
            lake.noteInlinedDeletes(last.number(0), tables.map(Long::valueOf).toList());
        }
        synchronized (this) {
            for (Row commit : commits) {
                if (known == null || commit.number(0) > known.id()) {
                    known = enter(commit, known);
                }
            }
            newest = known;
        }
    }

    private List<Row> commits(long from, int most) {
        Metadata metadata = lake.metadata();
        Optional<CatalogServer> server = lake.catalogServer();
        Function<String, Sql> table = name -> server.map(own -> own.table(name)).orElse(metadata.table(name));
        Sql inlinedDeletes = server.isEmpty()
                ? Sql.of("''")
                : Sql.of(
                        INLINED_DELETES,
                        Sql.literal(Sql.name(metadata.schema()).text()),
                        Sql.number(most == 0 ? -1 : from));
        Sql query = Sql.of(
                COMMITS,
                table.apply("ducklake_snapshot"),
                table.apply("ducklake_snapshot_changes"),
                Sql.number(from),
                Sql.number(most),
                inlinedDeletes);
        return server.isEmpty() ? metadata.query(query) : server.get().query(query);
    }

    private Snapshot enter(Row commit, @Nullable Snapshot before) {
        Snapshot made = new Snapshot(commit.number(0), commit.number(1), commit.number(2), commit.number(3));
        if (before == null || before.id() + 1 != made.id() || commit.isNull(4) || changedAt.size() > MOST_TABLES) {
            floor = made.id();
            changedAt.clear();
            inlinedDeleteAt.clear();
            return made;
        }
        changedAt.put(EVERYTHING, made.id());
        if (made.schemaVersion() != before.schemaVersion()) {
            changedAt.put(DEFINITIONS, made.id());
        }
        CHANGE.matcher(commit.text(4)).results().forEach(change -> {
            Long table = Long.valueOf(change.group(2));
            changedAt.put(table, made.id());
            if (change.group(1).equals("inlined_delete")) {
                inlinedDeleteAt.put(table, made.id());
            }
        });
        return made;
    }

    /** Whether the table or view with this id is the same in the two snapshots. In doubt it is not. */
    public synchronized boolean isSame(long id, long one, long other) {
        return one == other || isBefore(changedAt.get(id), Math.min(one, other), Math.max(one, other));
    }

    /** Whether deletes from the table's files may have been inlined after the first snapshot, up to the second. */
    public synchronized boolean mayHaveInlinedDeletes(long id, long after, long until) {
        return !isBefore(inlinedDeleteAt.get(id), after, until);
    }

    private boolean isBefore(@Nullable Long change, long first, long last) {
        Snapshot known = newest;
        return known != null && floor <= first && last <= known.id() && (change == null || change <= first);
    }

    /** What was read of a snapshot in an earlier era may no longer be true of it. */
    public long era() {
        return era;
    }

    /** For a repair that changes rows and makes no snapshot. */
    public synchronized void forget() {
        era++;
    }
}
