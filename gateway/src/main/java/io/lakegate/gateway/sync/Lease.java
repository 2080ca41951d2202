package io.lakegate.gateway.sync;

import io.lakegate.config.StoredFields;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The right to serve a synced catalog, and the word on which copy is current.
 *
 * <p>Both are in one record, so that only the holder can make a copy current. Records are numbered, the highest counts,
 * and each change creates the next one if it is absent: the one conditional write that every kind of sync folder has. Old
 * records are deleted, so a holder that has slept can create a number again; it then sees a higher one in the listing.
 */
final class Lease {
    static final Duration LENGTH = Duration.ofSeconds(20);

    /** The holder gives up this much sooner than others may take over, for their clocks may differ. */
    private static final Duration CLOCK_MARGIN = Duration.ofSeconds(4);

    private static final Pattern RECORD = Pattern.compile("lease-(\\d{18})");
    private static final Pattern COPY = Pattern.compile("copy-(\\d{1,18})-.*");

    /** Another gateway has the lease. */
    static final class Taken extends IOException {
        private static final long serialVersionUID = 1L;

        Taken(String message) {
            super(message);
        }
    }

    /**
     * @param disk identifies the holder's local catalog, so that it need not wait for itself after a crash
     * @param process identifies one run of the holder
     * @param note text that travels with the catalog
     */
    private record Entry(
            long number, String disk, String process, String holder, Instant expires, Copy copy, String note) {}

    private final SyncFolder remote;
    private final String folder;
    private final String disk;
    private final String holder;
    private final String process = UUID.randomUUID().toString();
    private Entry last = new Entry(0, "", "", "", Instant.EPOCH, Copy.NONE, "");
    private final AtomicLong acquisitions = new AtomicLong();
    private volatile Instant heldUntil = Instant.EPOCH;

    Lease(SyncFolder remote, String folder, String disk, String holder) {
        this.remote = remote;
        this.folder = folder;
        this.disk = disk;
        this.holder = holder;
    }

    /** By the wall clock, which unlike the monotonic one goes on while the machine is suspended. */
    boolean isHeld() {
        return Instant.now().isBefore(heldUntil);
    }

    /** Grows with each {@link #acquire}: between two of them, another gateway may have served the catalog. */
    long acquisitions() {
        return acquisitions.get();
    }

    synchronized Copy copy() {
        return last.copy();
    }

    synchronized String note() {
        return last.note();
    }

    synchronized void acquire() throws IOException {
        Entry found = newest();
        // Two machines with clones of one disk must not take the lease from each other for ever.
        boolean isOurs = found.process().equals(process) || (found.disk().equals(disk) && acquisitions() == 0);
        if (!isOurs && found.expires().isAfter(Instant.now())) {
            throw taken(found);
        }
        last = found;
        requireConditionalWrites();
        append(found.copy(), found.note(), LENGTH);
        acquisitions.incrementAndGet();
    }

    private void requireConditionalWrites() throws IOException {
        if (remote.create(folder + "probe", "first") && remote.create(folder + "probe", "second")) {
            remote.delete(folder + "probe");
            throw new IOException("the store ignores conditional writes (If-None-Match), which the lease depends on");
        }
    }

    synchronized void renew(String note) throws IOException {
        change(last.copy(), note, LENGTH);
    }

    /** Makes an uploaded copy the current one. */
    synchronized void publish(Copy copy, String note) throws IOException {
        change(copy, note, LENGTH);
    }

    synchronized void release(String note) throws IOException {
        change(last.copy(), note, Duration.ZERO);
    }

    private void change(Copy copy, String note, Duration length) throws IOException {
        if (!isHeld()) {
            throw new IOException("the lease has run out");
        }
        try {
            append(copy, note, length);
        } catch (Taken e) {
            if (!last.process().equals(process)) {
                throw e;
            }
            // The record in the way was our own, from a write whose answer got lost. Its copy may be the later one.
            append(last.copy().generation() > copy.generation() ? last.copy() : copy, note, length);
        }
    }

    private void append(Copy copy, String note, Duration length) throws IOException {
        Entry next = new Entry(
                last.number() + 1, disk, process, holder, Instant.now().plus(length), copy, note);
        Map<String, Object> fields = new HashMap<>(Map.of("disk", disk, "process", process, "holder", holder));
        fields.putAll(Map.of("expires", next.expires().toEpochMilli(), "note", note));
        copy.addTo(fields);
        boolean created = remote.create(folder + name(next.number()), StoredFields.write(fields));
        List<String> names = remote.list(folder);
        // Reading it back narrows the race on a store whose conditional write is not atomic.
        last = newest(names);
        if (!created || last.number() != next.number() || !last.process().equals(process)) {
            if (!last.process().equals(process)) {
                heldUntil = Instant.EPOCH;
            }
            throw taken(last);
        }
        heldUntil = next.expires().minus(CLOCK_MARGIN);
        sweep(names);
    }

    /** Whatever a later holder writes has a higher number, so even a stale caller removes nothing that counts. */
    private void sweep(List<String> names) throws IOException {
        for (String name : names) {
            boolean isOldRecord = numberIn(name, RECORD) < last.number() - 1;
            if (isOldRecord || numberIn(name, COPY) < last.copy().generation() - 1) {
                remote.delete(folder + name);
            }
        }
    }

    private static long numberIn(String name, Pattern kind) {
        Matcher match = kind.matcher(name);
        return match.matches() ? Long.parseLong(match.group(1)) : Long.MAX_VALUE;
    }

    private Entry newest() throws IOException {
        return newest(remote.list(folder));
    }

    private Entry newest(List<String> names) throws IOException {
        long number = names.stream()
                .mapToLong(name -> numberIn(name, RECORD))
                .filter(found -> found != Long.MAX_VALUE)
                .max()
                .orElse(0);
        if (number == 0) {
            return new Entry(0, "", "", "", Instant.EPOCH, Copy.NONE, "");
        }
        try {
            StoredFields fields = StoredFields.read(remote.read(folder + name(number)), folder + name(number));
            return new Entry(
                    number,
                    fields.text("disk"),
                    fields.text("process"),
                    fields.text("holder"),
                    Instant.ofEpochMilli(fields.number("expires")),
                    Copy.from(fields),
                    fields.text("note"));
        } catch (NoSuchFileException e) {
            throw new IOException("another gateway changed the lease while it was being read", e);
        }
    }

    private static String name(long number) {
        return "lease-%018d".formatted(number);
    }

    private static Taken taken(Entry entry) {
        return new Taken("another gateway (%s) holds its lease, until %s unless it renews it"
                .formatted(entry.holder(), entry.expires()));
    }
}
