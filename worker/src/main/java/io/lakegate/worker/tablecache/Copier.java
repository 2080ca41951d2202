package io.lakegate.worker.tablecache;

import static java.util.Objects.requireNonNull;

import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.engine.SnapshotHooks.Snapshot;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that makes, changes and removes copies. Its jobs go in short steps, so that one table's catch-up does not
 * wait for another's whole copy. Beside queries, large jobs take a quarter of the time.
 */
final class Copier implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Copier.class);
    private static final Duration PAUSE = Duration.ofMillis(20);
    private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(2);
    private static final int MOST_FRUITLESS_STEPS = 50;
    private static final int REST_FOR_WORK = 3;

    /** Each is an open file. */
    private static final int MOST_COPIES = 500;

    private static final long SMALLEST_FILE = 1 << 20;
    private static final long MOST_UNSAVED_ROWS = 100_000;
    private static final long FEWEST_INDEXED_ROWS = 2048;

    /** DuckDB keeps what it has read of an index in memory. These may take an eighth of it. */
    private static final long INDEX_ENTRY_BYTES = 8 * 40;

    private enum Next {
        STEP,
        LATER,
        RESTING,
        END
    }

    private final Lake lake;
    private final SharedCatalog catalog;
    private final Map<Long, Demand> demands;
    private final CopyFolder folder;
    private final Lazy<CopyFiles> files;
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(Thread.ofPlatform()
            .name("table-copier")
            .daemon()
            .stackSize(Connection.STACK_SIZE)
            .factory());
    private volatile @Nullable Connection connection;

    private volatile boolean isClosing;
    private long restsUntil = System.nanoTime();
    private long sweptVersion = -1;
    private long sweptCommits;

    Copier(Lake lake, SharedCatalog catalog, Map<Long, Demand> demands) {
        this.lake = lake;
        this.catalog = catalog;
        this.demands = demands;
        folder = new CopyFolder(lake.copies());
        files = new Lazy<>(() -> {
            Connection own = lake.database().connect();
            connection = own;
            return new CopyFiles(own, folder);
        });
        if (lake.copies().size() > 0) {
            long interval = SWEEP_INTERVAL.toMillis();
            var _ = thread.scheduleWithFixedDelay(this::sweep, interval, interval, TimeUnit.MILLISECONDS);
            lake.head().afterEachCommit(() -> {
                if (demands.values().stream().anyMatch(Demand::isWorthCatchingUp)) {
                    schedule(this::followCommit, Duration.ZERO);
                }
            });
        }
    }

    /** So that the next read need not wait. Another worker's commit is noticed only by a read. */
    private void followCommit() {
        long snapshot = lake.head().look().id();
        for (Demand demand : demands.values()) {
            Optional<Listing.Version> version = Optional.ofNullable(demand.copy).flatMap(TableCopy::version);
            if (demand.isWorthCatchingUp()
                    && version.filter(own -> !own.holds(own.table(), snapshot, lake))
                            .isPresent()) {
                var _ = start(demand);
            }
        }
    }

    private boolean hasJustBeenRead(long now) {
        return demands.values().stream().anyMatch(demand -> now - demand.lastRead() < PAUSE.toNanos());
    }

    Future<Boolean> start(Demand demand) {
        return demand.job(() -> schedule(new Job(demand), Duration.ZERO));
    }

    private void schedule(Runnable work, Duration delay) {
        try {
            var _ = thread.schedule(work, delay.toNanos(), TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException closing) {
            LOG.debug("The worker is stopping", closing);
        }
    }

    /** Brings one table's copy up to date. */
    private final class Job implements Runnable {
        private final Demand demand;
        private boolean isPaid;
        private boolean isNew;
        private boolean isLarge;
        private boolean isWhole;
        private int fruitless;
        private long cost;

        Job(Demand demand) {
            this.demand = demand;
        }

        @Override
        public void run() {
            long start = System.nanoTime();
            boolean isBusy = Connection.anyIsRunning() || hasJustBeenRead(start);
            if (isLarge && isBusy && restsUntil - start > 0 && !isClosing) {
                schedule(this, PAUSE);
                return;
            }
            Next next = isClosing ? Next.END : attempt(start);
            long spent = System.nanoTime() - start;
            cost += spent;
            restsUntil = isLarge && next != Next.RESTING ? start + (1 + REST_FOR_WORK) * spent : restsUntil;
            fruitless = next == Next.LATER ? fruitless + 1 : 0;
            if (next == Next.END || fruitless > MOST_FRUITLESS_STEPS) {
                demand.jobEnded();
            } else {
                schedule(this, next == Next.LATER ? PAUSE : Duration.ZERO);
            }
        }

        private Next attempt(long start) {
            try {
                return isWhole ? finish() : step(start);
            } catch (RuntimeException e) {
                if (!isClosing) {
                    LOG.info("Cannot keep a local copy of the table with OID {}: {}", demand.table, e.toString());
                    TableCopy copy = demand.copy;
                    if (copy != null
                            && (copy.lastWhole == null
                                    || !(e instanceof EngineException error)
                                    || error.is(ErrorKind.INTERRUPT, ErrorKind.INVALID_INPUT)
                                    || copy.mayHaveCaused(error))) {
                        remove(demand);
                    }
                    demand.failed(cost + System.nanoTime() - start);
                }
                return Next.END;
            }
        }

        private Next step(long start) {
            TableCopy copy = demand.copy;
            if (copy != null && (copy.isRetired() || (copy.isInTheWay() && demand.hasPaidForAnother()))) {
                remove(demand);
                return Next.STEP;
            }
            if (copy == null
                    && !isPaid
                    && !demand.isPaid(0)
                    && folder.filesOf(demand.table, "").isEmpty()) {
                return Next.END;
            }
            if (copy != null && copy.isInTheWay()) {
                return Next.LATER;
            }
            Connection own = files.get().connection();
            own.clearInterrupt();
            Listing listing;
            own.execute("BEGIN");
            try {
                listing = Listing.of(demand.table, own, lake, catalog).orElse(null);
                if (listing != null && copy != null && copy.shape.equals(listing.shape())) {
                    return catchUp(copy, listing, start);
                }
            } finally {
                rollBack(own);
            }
            return listing == null ? Next.LATER : copy == null ? begin(listing) : giveUp();
        }

        /** A new copy must be paid for, or a table that is often replaced would be copied all the time. */
        private Next giveUp() {
            requireNonNull(demand.copy).retire();
            demand.evicted();
            schedule(Copier.this::sweep, Duration.ZERO);
            return Next.END;
        }

        private Next begin(Listing listing) {
            isNew = true;
            demand.copy = files.get().adopt(listing).orElse(null);
            long bytes = Listing.total(listing.pieces(), Listing.Piece::bytes);
            if (demand.copy == null) {
                if (!isPaid && !demand.isPaid(bytes)) {
                    return Next.END;
                }
                requireRoom(demand, SMALLEST_FILE + bytes * 3 / 2);
                demand.copy = files.get().create(listing);
                isLarge = true;
            }
            isPaid = true;
            return Next.STEP;
        }

        private Next catchUp(TableCopy copy, Listing listing, long start) {
            Connection own = files.get().connection();
            CatchUp work = new CatchUp(own, listing, copy, mayHaveInlinedDeletes(copy, listing.version()));
            isPaid |= work.isSmall() || demand.isPaid(work.missingBytes());
            if (!isPaid) {
                return Next.END;
            }
            if (work.leavesWaste()) {
                return giveUp();
            }
            if (!work.isSmall()) {
                requireRoom(demand, work.missingBytes() * 3 / 2);
                if (!isLarge) {
                    isLarge = true;
                    return Next.RESTING;
                }
            }
            boolean changes = watchingRoom(work::run);
            Listing.Version after = work.completes() ? listing.version() : null;
            if (!changes) {
                copy.confirm(after);
            } else if (copy.change(() -> own.execute("COMMIT"), after)) {
                work.committed();
            } else {
                return Next.LATER;
            }
            copy.checked = listing.version();
            copy.bytes = copy.file.toFile().length();
            if (after != null) {
                copy.lastWhole = after;
                isWhole = true;
                demand.copied(cost + System.nanoTime() - start, isNew);
            }
            return Next.STEP;
        }

        /** The copy is in use by now. */
        private Next finish() {
            TableCopy copy = demand.copy;
            Listing.Version version = copy == null ? null : copy.lastWhole;
            if (copy == null || version == null) {
                return Next.END;
            }
            if (copy.unsavedRows > (isNew ? 0 : MOST_UNSAVED_ROWS)) {
                files.get().save(copy);
                requireRoom(demand, 0);
            }
            long entries =
                    copies().mapToLong(each -> each.rows * each.indexes.size()).sum();
            long most = lake.memoryLimit() / INDEX_ENTRY_BYTES;
            if (entries > 2 * most && !copy.indexes.isEmpty()) {
                remove(demand);
                return Next.END;
            }
            Optional<String> column = CopyFiles.wantedIndexes(version.table()).stream()
                    .filter(wanted -> !copy.indexes.contains(wanted))
                    .findFirst();
            if (column.isEmpty() || copy.rows < FEWEST_INDEXED_ROWS || entries + copy.rows > most) {
                return Next.END;
            }
            if (copy.hasReadersOfOlderRows()) {
                return Next.LATER;
            }
            isLarge = true;
            files.get().index(copy, column.get());
            requireRoom(demand, 0);
            return Next.STEP;
        }
    }

    private boolean mayHaveInlinedDeletes(TableCopy copy, Listing.Version now) {
        Listing.Version before = copy.checked;
        return before == null
                || !before.stamp().equals(now.stamp())
                || lake.head().mayHaveInlinedDeletes(Oids.lakeId(now.table().oid()), before.snapshot(), now.snapshot());
    }

    private static void rollBack(Connection own) {
        try {
            own.execute("ROLLBACK");
        } catch (EngineException hasEnded) {
            hasEnded.rethrowUnless(ErrorKind.TRANSACTION_CONTEXT);
        }
    }

    /** Interrupts the work if the copies grow too large, which their tables' sizes do not foretell for certain. */
    private boolean watchingRoom(BooleanSupplier work) {
        CountDownLatch done = new CountDownLatch(1);
        Connection own = files.get().connection();
        Thread.startVirtualThread(() -> {
            try {
                while (!done.await(100, TimeUnit.MILLISECONDS)) {
                    if (folder.room() < 0) {
                        own.interrupt();
                    }
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        try {
            return work.getAsBoolean();
        } finally {
            done.countDown();
        }
    }

    private Stream<TableCopy> copies() {
        return demands.values().stream().flatMap(demand -> Stream.ofNullable(demand.copy));
    }

    /** A copy that is in use gives way to none, or two tables that do not fit together would take turns for ever. */
    private void requireRoom(Demand wanting, long bytes) {
        BooleanSupplier lacksRoom = () -> folder.room() < bytes || copies().count() > MOST_COPIES;
        if (bytes <= folder.size() && lacksRoom.getAsBoolean()) {
            folder.makeRoom(bytes);
            Map<Demand, Long> unused = new HashMap<>();
            demands.values().stream()
                    .filter(other -> other.copy != null && !other.equals(wanting) && !other.isUsedBeside(wanting))
                    .forEach(other -> unused.put(other, other.lastRead()));
            for (Demand other : unused.keySet().stream()
                    .sorted(Comparator.comparing(unused::get))
                    .toList()) {
                if (lacksRoom.getAsBoolean()) {
                    remove(other);
                    other.evicted();
                }
            }
        }
        if (lacksRoom.getAsBoolean()) {
            throw new IllegalStateException(
                    folder.exists()
                            ? "there is no room, within cache.size or on the disk"
                            : "the folder for copies is gone, and only a new worker gets another");
        }
    }

    private void remove(Demand demand) {
        TableCopy copy = demand.copy;
        if (copy != null) {
            demand.copy = null;
            copy.retire();
            copy.withdraw();
            files.get().remove(copy);
        }
    }

    /** Removes the copies that are damaged, and those of dropped tables. An idle worker asks the catalog nothing. */
    private void sweep() {
        try {
            demands.values().stream()
                    .filter(demand -> Stream.ofNullable(demand.copy).anyMatch(TableCopy::isRetired))
                    .forEach(this::remove);
            long commits = lake.head().commitsEnded();
            if (commits != sweptCommits && copies().findAny().isPresent()) {
                lake.head().look();
                sweptCommits = commits;
            }
            Snapshot head = demands.isEmpty() ? null : lake.head().atLeast(0);
            long version = head == null
                    ? -1
                    : 31 * head.schemaVersion() + lake.deltaTables().keySet().hashCode();
            if (head != null && version != sweptVersion) {
                Set<Long> gone = new HashSet<>(demands.keySet());
                Set<String> tables = new HashSet<>();
                for (Relation table : catalog.at(lake.head().atLeast(0).id()).relations()) {
                    gone.remove(table.oid());
                    tables.add(Long.toString(table.oid()));
                }
                gone.forEach(table -> remove(requireNonNull(demands.remove(table))));
                folder.keepOnly(tables);
                folder.makeRoom(0);
                sweptVersion = version;
            }
        } catch (RuntimeException e) {
            LOG.debug("Cannot look for unwanted copies", e);
        }
    }

    /** DuckDB saves the copies as it closes. */
    @Override
    public void close() {
        isClosing = true;
        Connection own = connection;
        if (own != null) {
            own.interrupt();
        }
        thread.close();
        Optional.ofNullable(connection).ifPresent(Connection::close);
    }
}
