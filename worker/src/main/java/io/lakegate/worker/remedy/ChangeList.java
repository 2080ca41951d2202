package io.lakegate.worker.remedy;

import java.util.List;
import java.util.regex.Pattern;

/** The statement with which DuckLake records a commit's changes. */
record ChangeList(String statement) {
    private static final Pattern CHANGE = Pattern.compile("[',]([a-z_]+):([0-9]{1,18})(?=[',])");

    /** The ids of the tables with any of these kinds of change, and of any that a name only seems to list. */
    List<Long> tables(String... kinds) {
        return CHANGE.matcher(statement)
                .results()
                .filter(found -> List.of(kinds).contains(found.group(1)))
                .map(found -> Long.valueOf(found.group(2)))
                .distinct()
                .toList();
    }
}
