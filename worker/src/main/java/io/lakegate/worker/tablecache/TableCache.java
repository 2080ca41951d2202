package io.lakegate.worker.tablecache;

import io.lakegate.protocol.link.WorkerStatus;
import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.SystemSources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A worker's local copies, as its sessions see them. */
public final class TableCache implements AutoCloseable {
    /** The wait cannot be cancelled. */
    private static final Duration LONGEST_WAIT = Duration.ofMillis(250);

    private final Lake lake;
    private final Map<Long, Demand> demands = new ConcurrentHashMap<>();
    private final Copier copier;
    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();

    public TableCache(Lake lake, SharedCatalog catalog) {
        this.lake = lake;
        copier = new Copier(lake, catalog, demands);
    }

    public boolean isOn() {
        return lake.copies().size() > 0;
    }

    /** The table's copy, if it has a whole one, of whatever version. */
    public Optional<TableCopy> copyOf(Relation table) {
        return Optional.ofNullable(demands.get(table.oid()))
                .map(demand -> demand.copy)
                .filter(copy -> copy.version().isPresent());
    }

    /** Whether the copy has the table's rows as they are in this snapshot, or in the last listing of Delta tables. */
    public boolean holds(TableCopy copy, Relation table, long snapshot) {
        return matching(copy, table, snapshot).isPresent();
    }

    private Optional<Listing.Version> matching(TableCopy copy, Relation table, long snapshot) {
        return copy.version().filter(version -> version.holds(table, snapshot, lake));
    }

    /**
     * Reserves the copy for a statement that is about to be planned, if it {@link #holds} the rows.
     *
     * @param earlier what this has given the same transaction before, if anything
     */
    public Optional<TableCopy.Reader> read(
            TableCopy copy, Relation table, long snapshot, TableCopy.@Nullable Reader earlier) {
        return matching(copy, table, snapshot).flatMap(version -> copy.read(version, earlier));
    }

    /** For tables whose copies are behind: has them catch up and waits for that, where it is likely to save time. */
    public void awaitCatchUp(List<Relation> tables) {
        long start = System.nanoTime();
        Map<Future<Boolean>, Long> jobs = new HashMap<>();
        for (Relation table : tables) {
            Demand demand = demands.get(table.oid());
            if (demand != null && demand.patience() > 0 && table.origin() == Relation.Origin.LAKE) {
                jobs.put(copier.start(demand), Math.min(demand.patience(), LONGEST_WAIT.toNanos()));
            }
        }
        jobs.forEach((job, patience) -> {
            try {
                job.get(start + patience - System.nanoTime(), TimeUnit.NANOSECONDS);
            } catch (TimeoutException | ExecutionException theLakeAnswers) {
                // The job goes on for later statements.
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    /** After a statement that could have used the table's copy has taken this long. */
    public void noteRead(Relation table, long nanos, boolean fromCopy) {
        (fromCopy ? hits : misses).increment();

        Demand demand = demands.computeIfAbsent(table.oid(), Demand::new);
        if (demand.read(nanos, fromCopy)) {
            var _ = copier.start(demand);
        }
    }

    /** The copy is not used again, and is soon removed. */
    public void damaged(TableCopy copy) {
        copy.retire();
    }

    public void listIn(SystemSources sources) {
        List<String> columns = List.of("schema_name", "table_name", "snapshot_id", "bytes", "hits");
        sources.add("lakegate.table_cache", SystemSources.Lifetime.STATEMENT, catalog -> {
            List<@Nullable Object[]> rows = new ArrayList<>();
            demands.forEach((oid, demand) -> Optional.ofNullable(demand.copy)
                    .ifPresent(copy -> copy.version()
                            .ifPresent(version -> catalog.relation(oid)
                                    .ifPresent(table -> rows.add(new @Nullable Object[] {
                                        table.schema(),
                                        table.name(),
                                        version.snapshot() < 0 ? null : version.snapshot(),
                                        copy.bytes,
                                        demand.hits()
                                    })))));
            return new SystemSources.Table(columns, rows);
        });
    }

    public WorkerStatus.Copies status() {
        long bytes = demands.values().stream()
                .flatMap(demand -> Stream.ofNullable(demand.copy))
                .mapToLong(copy -> copy.bytes)
                .sum();
        return new WorkerStatus.Copies(hits.sum(), misses.sum(), bytes);
    }

    @Override
    public void close() {
        copier.close();
    }
}
