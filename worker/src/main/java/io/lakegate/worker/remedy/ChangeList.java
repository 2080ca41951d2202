package io.lakegate.worker.remedy;

import java.util.List;
import java.util.regex.Pattern;

/** Finds some kinds of change in the statement with which DuckLake records a commit's changes. */
record ChangeList(Pattern pattern) {
    /** The kinds are separated by bars. */
    static ChangeList of(String kinds) {
        return new ChangeList(Pattern.compile("[',](?:" + kinds + "):([0-9]{1,18})(?=[',])"));
    }

    /** The ids of the tables, and of any that a name in the statement only seems to list. */
    List<Long> tables(String changes) {
        return pattern.matcher(changes)
                .results()
                .map(found -> Long.valueOf(found.group(1)))
                .distinct()
                .toList();
    }
}
