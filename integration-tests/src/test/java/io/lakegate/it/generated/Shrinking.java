package io.lakegate.it.generated;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Makes a failing input small enough to read. */
final class Shrinking {
    private Shrinking() {}

    /** Leaves out ever shorter runs of the items, for as long as what remains still fails. */
    static <T> List<T> list(List<T> items, Predicate<List<T>> fails) {
        List<T> kept = items;
        for (int run = Math.ceilDiv(items.size(), 2); run > 0; run = run == 1 ? 0 : Math.ceilDiv(run, 2)) {
            // From the end, since a later item often needs an earlier one.
            for (int end = kept.size(); end > 0; end -= run) {
                List<T> fewer = new ArrayList<>(kept);
                fewer.subList(Math.max(0, end - run), end).clear();
                if (fails.test(fewer)) {
                    kept = fewer;
                }
            }
        }
        return kept;
    }
}
