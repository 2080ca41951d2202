package io.lakegate.worker.tablecache;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * How much one table is read, which decides when its copy is made or brought up to date. The time of the reads that no
 * copy has served is rent, and the work is done once the rent has reached its price. All times are in nanoseconds.
 */
final class Demand {
    private static final int LEAST_READS = 3;
    private static final long LEAST_PRICE = Duration.ofMillis(50).toNanos();
    private static final long AFTER_FAILURE = Duration.ofSeconds(1).toNanos();

    /** What a read of the lake's files costs at the least, and one of a copy does not. */
    private static final long SPARED = Duration.ofMillis(3).toNanos();

    /** A read of the files takes about this many times as long, and more beside a catch-up. */
    private static final int SLOWDOWN = 3;

    /** A copy can save up for this many catch-ups. */
    private static final int MOST_CREDIT = 8;

    private static final long IN_USE = Duration.ofSeconds(10).toNanos();

    final long table;

    /** Only the thread that changes copies sets it. */
    volatile @Nullable TableCopy copy;

    private @Nullable CompletableFuture<Boolean> job;
    private long reads;
    private long hits;
    private long rent;
    private long rentSince;
    private long price = LEAST_PRICE;
    private long lastRead;
    private long usualRead;
    private long catchUpCost = Duration.ofMillis(30).toNanos();
    private long buildCost;
    /** What the copy has saved, less what its catch-ups have cost. */
    private long credit;

    private int setbacks;

    /** When the price of a catch-up lapses, since the table may have stopped changing. */
    private OptionalLong waivesAt = OptionalLong.empty();

    Demand(long table) {
        this.table = table;
    }

    /** Returns whether there may be work to do. At a table's first read, an earlier worker's copy is looked for. */
    synchronized boolean read(long nanos, boolean fromCopy) {
        lastRead = System.nanoTime();
        usualRead = (usualRead + nanos) / 2;
        if (fromCopy) {
            hits++;
            credit += nanos + SPARED;
            return false;
        }
        rentSince = rent == 0 ? lastRead : rentSince;
        rent += nanos;
        return ++reads == 1 || isPaid(0);
    }

    /** Copying takes some 25 ns for a byte of Parquet. It mostly uses idle time, so a fiftieth of that will do. */
    synchronized boolean isPaid(long bytes) {
        if (waivesAt.isPresent() && System.nanoTime() - waivesAt.getAsLong() > 0) {
            waivesAt = OptionalLong.empty();
            price = 0;
        }
        boolean isPaid = (copy != null || reads >= LEAST_READS) && rent >= Math.max(price, bytes / 2);
        price = Math.max(price, bytes / 2);
        return isPaid || (copy != null && price == 0);
    }

    /** Whether waiting for old readers has cost as much as a new copy would. */
    synchronized boolean hasPaidForAnother() {
        return rent > buildCost + AFTER_FAILURE;
    }

    /** How long a read does well to wait for a copy that is behind. */
    synchronized long patience() {
        return setbacks == 0 && SLOWDOWN * usualRead > catchUpCost ? SLOWDOWN * usualRead : 0;
    }

    /** Whether the copy has earned a catch-up that no read has asked for yet. */
    synchronized boolean isWorthCatchingUp() {
        return credit >= catchUpCost && System.nanoTime() - lastRead < IN_USE;
    }

    /** Whether this table has been read since the other began to pay for a copy, and so should keep its own. */
    boolean isUsedBeside(Demand other) {
        return lastRead() - other.rentSince() > 0;
    }

    synchronized long lastRead() {
        return lastRead;
    }

    private synchronized long rentSince() {
        return rentSince;
    }

    synchronized long hits() {
        return hits;
    }

    /** The job that is under way. If there is none, the starter is run. */
    synchronized CompletableFuture<Boolean> job(Runnable starter) {
        if (job == null) {
            job = new CompletableFuture<>();
            starter.run();
        }
        return job;
    }

    synchronized void jobEnded() {
        requireNonNull(job).complete(true);
        job = null;
    }

    /** If the copy has not repaid its catch-ups, the table changes too often, and each next one has a higher price. */
    synchronized void copied(long cost, boolean isNew) {
        rent = 0;
        setbacks = isNew || credit >= catchUpCost ? 0 : Math.min(setbacks + 1, 5);
        buildCost = isNew ? cost : buildCost;
        catchUpCost = isNew ? catchUpCost : cost;
        price = catchUpCost * ((1L << setbacks) - 1);
        waivesAt = OptionalLong.of(System.nanoTime() + 30 * catchUpCost);
        credit = isNew ? catchUpCost : Math.clamp(credit - cost, 0, MOST_CREDIT * cost);
    }

    /** For work that has failed, or that there was no room for. */
    synchronized void failed(long cost) {
        waivesAt = OptionalLong.empty();
        rent = 0;
        setbacks = Math.min(setbacks + 1, 12);
        price = (AFTER_FAILURE / 8 + cost) << setbacks;
    }

    /** For a copy that has gone through no fault. */
    synchronized void evicted() {
        waivesAt = OptionalLong.empty();
        rent = 0;
        reads = 1;
        price = Math.max(LEAST_PRICE, buildCost);
    }
}
