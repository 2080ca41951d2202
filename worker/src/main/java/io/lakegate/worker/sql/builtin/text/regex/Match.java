package io.lakegate.worker.sql.builtin.text.regex;

import org.jspecify.annotations.Nullable;

/** Where a match and its groups lie, in code points from zero. Group zero is the whole match. */
@SuppressWarnings("ArrayRecordComponent") // Matches are never compared, and a copy of the text for each would be slow.
public record Match(int[] text, int[] bounds) {
    /** Negative if there is no such group, or it took no part. */
    public int start(int group) {
        return group < bounds.length / 2 ? bounds[2 * group] : -1;
    }

    public int end(int group) {
        return group < bounds.length / 2 ? bounds[2 * group + 1] : -1;
    }

    public int groups() {
        return bounds.length / 2 - 1;
    }

    public @Nullable String group(int group) {
        return start(group) < 0 ? null : new String(text, start(group), end(group) - start(group));
    }
}
