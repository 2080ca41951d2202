package io.lakegate.worker.lock;

import java.util.Arrays;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** An immutable set of longs, as sorted closed ranges with a gap between each two. */
public final class Ranges {
    public static final Ranges NONE = new Ranges(new long[0]);
    public static final Ranges ALL = between(Long.MIN_VALUE, Long.MAX_VALUE);

    /** The first and the last value of each range. */
    private final long[] bounds;

    private Ranges(long[] bounds) {
        this.bounds = bounds;
    }

    /** The values may come in any order, and may repeat. */
    public static Ranges of(long... values) {
        long[] sorted = values.clone();
        Arrays.sort(sorted);
        Builder ranges = new Builder();
        for (long value : sorted) {
            ranges.add(value, value);
        }
        return ranges.build();
    }

    /** It is empty if the first is above the last. */
    public static Ranges between(long first, long last) {
        return first > last ? NONE : new Ranges(new long[] {first, last});
    }

    public boolean isEmpty() {
        return bounds.length == 0;
    }

    /** The number of ranges. */
    public int count() {
        return bounds.length / 2;
    }

    public long first(int range) {
        return bounds[2 * range];
    }

    public long last(int range) {
        return bounds[2 * range + 1];
    }

    public LongStream values() {
        return IntStream.range(0, count())
                .boxed()
                .flatMapToLong(range -> LongStream.rangeClosed(first(range), last(range)));
    }

    public boolean contains(long value) {
        return overlaps(value, value);
    }

    boolean overlaps(long first, long last) {
        int range = reaching(first);
        return range < count() && first(range) <= last;
    }

    public boolean overlaps(Ranges other) {
        if (other.count() < count()) {
            return other.overlaps(this);
        }
        for (int i = 0; i < count(); i++) {
            if (other.overlaps(first(i), last(i))) {
                return true;
            }
        }
        return false;
    }

    /** The first range that does not end below the value. */
    private int reaching(long value) {
        int found = Arrays.binarySearch(bounds, value);
        return (found < 0 ? -found - 1 : found) / 2;
    }

    public Ranges union(Ranges other) {
        if (isEmpty() || other.isEmpty()) {
            return isEmpty() ? other : this;
        }
        Builder union = new Builder();
        int i = 0;
        int j = 0;
        while (i < count() || j < other.count()) {
            if (j == other.count() || (i < count() && first(i) <= other.first(j))) {
                union.add(first(i), last(i));
                i++;
            } else {
                union.add(other.first(j), other.last(j));
                j++;
            }
        }
        return union.build();
    }

    public Ranges intersect(Ranges other) {
        if (other.count() < count()) {
            return other.intersect(this);
        }
        Builder common = new Builder();
        for (int i = 0; i < count(); i++) {
            for (int j = other.reaching(first(i)); j < other.count() && other.first(j) <= last(i); j++) {
                common.add(Math.max(first(i), other.first(j)), Math.min(last(i), other.last(j)));
            }
        }
        return common.build();
    }

    public Ranges minus(Ranges other) {
        return other.isEmpty() ? this : intersect(other.complement());
    }

    private Ranges complement() {
        Builder gaps = new Builder();
        long next = Long.MIN_VALUE;
        for (int i = 0; i < count(); i++) {
            if (first(i) > next) {
                gaps.add(next, first(i) - 1);
            }
            if (last(i) == Long.MAX_VALUE) {
                return gaps.build();
            }
            next = last(i) + 1;
        }
        gaps.add(next, Long.MAX_VALUE);
        return gaps.build();
    }

    /** Closes the smallest gaps, until no more than so many ranges are left. */
    public Ranges coarsened(int mostRanges) {
        int closing = count() - Math.max(1, mostRanges);
        if (closing <= 0) {
            return this;
        }
        long[] gaps = new long[count() - 1];
        Arrays.setAll(gaps, this::gapAfter);
        Arrays.sort(gaps);
        long widest = gaps[closing - 1];
        long ties = Arrays.stream(gaps, 0, closing).filter(gap -> gap == widest).count();
        Builder coarse = new Builder();
        for (int i = 0; i < count(); i++) {
            boolean closes = i + 1 < count() && (gapAfter(i) < widest || (gapAfter(i) == widest && ties-- > 0));
            coarse.add(first(i), closes ? first(i + 1) : last(i));
        }
        return coarse.build();
    }

    /** A gap can be wider than the largest long, so it is shifted to compare as a signed number. */
    private long gapAfter(int range) {
        return first(range + 1) - last(range) + Long.MIN_VALUE;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Ranges ranges && Arrays.equals(bounds, ranges.bounds);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bounds);
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        for (int i = 0; i < count(); i++) {
            text.add(first(i) == last(i) ? Long.toString(first(i)) : first(i) + ".." + last(i));
        }
        return text.toString();
    }

    /** Takes ranges in the order of their first values, and joins those that touch. */
    static final class Builder {
        private long[] bounds = new long[2];
        private int size;

        void add(long first, long last) {
            if (size > 0 && (first <= bounds[size - 1] || first - 1 == bounds[size - 1])) {
                bounds[size - 1] = Math.max(bounds[size - 1], last);
                return;
            }
            if (size == bounds.length) {
                bounds = Arrays.copyOf(bounds, 2 * size);
            }
            bounds[size++] = first;
            bounds[size++] = last;
        }

        Ranges build() {
            return size == 0 ? NONE : new Ranges(Arrays.copyOf(bounds, size));
        }
    }
}
