package io.lakegate.worker.lock;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A set of longs that changes. Unlike with {@link Ranges}, a small change to a large set is cheap. */
final class RangeTree {
    /** From the first value of each range to its last. */
    private final NavigableMap<Long, Long> ranges = new TreeMap<>();

    boolean isEmpty() {
        return ranges.isEmpty();
    }

    void add(Ranges values) {
        remove(values);
        for (int i = 0; i < values.count(); i++) {
            long first = values.first(i);
            long last = values.last(i);
            Map.Entry<Long, Long> below = ranges.lowerEntry(first);
            Long above = last == Long.MAX_VALUE ? null : ranges.remove(last + 1);
            ranges.put(
                    below != null && below.getValue() == first - 1 ? below.getKey() : first,
                    above == null ? last : above);
        }
    }

    void remove(Ranges values) {
        for (int i = 0; i < values.count(); i++) {
            long first = values.first(i);
            long last = values.last(i);
            Map.Entry<Long, Long> range;
            while ((range = ranges.floorEntry(last)) != null && range.getValue() >= first) {
                ranges.remove(range.getKey());
                if (range.getValue() > last) {
                    ranges.put(last + 1, range.getValue());
                }
                if (range.getKey() < first) {
                    ranges.put(range.getKey(), first - 1);
                }
            }
        }
    }

    boolean overlaps(Ranges values) {
        if (ranges.size() < values.count()) {
            return ranges.entrySet().stream().anyMatch(range -> values.overlaps(range.getKey(), range.getValue()));
        }
        for (int i = 0; i < values.count(); i++) {
            Map.Entry<Long, Long> range = ranges.floorEntry(values.last(i));
            if (range != null && range.getValue() >= values.first(i)) {
                return true;
            }
        }
        return false;
    }

    Ranges intersect(Ranges values) {
        Ranges.Builder common = new Ranges.Builder();
        if (ranges.size() < values.count()) {
            ranges.forEach(common::add);
            return common.build().intersect(values);
        }
        for (int i = 0; i < values.count(); i++) {
            long first = values.first(i);
            long last = values.last(i);
            Long below = ranges.floorKey(first);
            ranges.subMap(below == null ? first : below, true, last, true).forEach((from, to) -> {
                if (to >= first) {
                    common.add(Math.max(first, from), Math.min(last, to));
                }
            });
        }
        return common.build();
    }
}
