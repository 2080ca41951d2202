package io.lakegate.worker.sql.rules;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.LongSupplier;

/** What the attempts of one write have drawn from sequences, so that a later attempt leaves no gap. */
public final class DrawnValues {

    /** A larger write skips the rest, as a sequence may. */
    private static final int MOST_VALUES = 65_536;

    /** Both are by series. */
    private final Map<UUID, List<Long>> drawn = new HashMap<>();

    private final Map<UUID, Integer> used = new HashMap<>();

    public synchronized long next(UUID series, LongSupplier fresh) {
        List<Long> values = drawn.computeIfAbsent(series, _ -> new ArrayList<>());
        int index = used.getOrDefault(series, 0);
        if (index == MOST_VALUES) {
            return fresh.getAsLong();
        }
        if (index == values.size()) {
            values.add(fresh.getAsLong());
        }
        used.put(series, index + 1);
        return values.get(index);
    }

    /** After the rows that had the values have been thrown away. */
    public synchronized void startOver() {
        used.clear();
    }

    /** After setval, from which the sequence must count on. */
    public synchronized void forget(UUID series) {
        drawn.remove(series);
        used.remove(series);
    }
}
