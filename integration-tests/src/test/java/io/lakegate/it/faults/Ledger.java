package io.lakegate.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** What clients were told of each transaction, to be compared with what the lake holds. */
final class Ledger {
    private static final Set<String> UNKNOWN = Set.of("08007", "40003");

    enum Told {
        COMMITTED,
        ROLLED_BACK,
        UNKNOWN
    }

    private record Entry(int rows, Told told, String answer) {}

    private final AtomicLong ids = new AtomicLong();
    private final Map<Long, Entry> entries = new ConcurrentHashMap<>();

    /** The transaction counts as rolled back unless {@link #answered} says otherwise. */
    long open(int rows) {
        long id = ids.incrementAndGet();
        entries.put(id, new Entry(rows, Told.ROLLED_BACK, "no commit was asked for"));
        return id;
    }

    /** For just before the message that commits, since even sending it may fail half-way. */
    void committing(long id) {
        entries.put(id, new Entry(entries.get(id).rows(), Told.UNKNOWN, "no answer"));
    }

    void answered(long id, Reply reply) {
        List<Backend.ErrorResponse> errors = reply.all(Backend.ErrorResponse.class);
        Told told;
        if (!reply.tags().isEmpty()) {
            told = reply.tags().contains("ROLLBACK") ? Told.ROLLED_BACK : Told.COMMITTED;
        } else if (errors.isEmpty() || errors.getFirst().severity().equals("FATAL")) {
            told = Told.UNKNOWN;
        } else {
            told = UNKNOWN.contains(errors.getFirst().sqlState()) ? Told.UNKNOWN : Told.ROLLED_BACK;
        }
        entries.put(id, new Entry(entries.get(id).rows(), told, told == Told.COMMITTED ? "" : reply.toString()));
    }

    long last() {
        return ids.get();
    }

    /** @param found rows of a transaction's id, its number of rows, and its number of distinct parts */
    void verify(List<List<String>> found) {
        Map<Long, Entry> absent = new TreeMap<>(entries);
        List<String> faults = new ArrayList<>();
        for (List<String> row : found) {
            Entry entry = absent.remove(Long.parseLong(row.getFirst()));
            String whole = String.valueOf(entry.rows());
            if (entry.told() == Told.ROLLED_BACK || !row.subList(1, 3).equals(List.of(whole, whole))) {
                faults.add("the lake has %s for %s".formatted(row, entry));
            }
        }
        absent.forEach((id, entry) -> {
            if (entry.told() == Told.COMMITTED) {
                faults.add("the lake lacks %d, which was acknowledged".formatted(id));
            }
        });
        assertThat(faults).isEmpty();
    }
}
