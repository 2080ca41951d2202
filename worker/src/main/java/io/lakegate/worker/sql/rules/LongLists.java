package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;

/** DuckDB does not count a list that a function builds against its memory limit, so a huge one would end the worker. */
public final class LongLists {
    private static final long MOST_ELEMENTS = 100_000_000;

    private LongLists() {}

    /** The list, or an error if it would have too many elements. Their number may be off by one. */
    public static Sql checked(String what, Sql elements, Sql list) {
        String message = "%s can have at most %d values".formatted(what, MOST_ELEMENTS);
        Sql error = Raise.error(SqlState.PROGRAM_LIMIT_EXCEEDED, message);
        return Sql.of("CASE WHEN $1 > $2 THEN $3 ELSE $4 END", elements, Sql.number(MOST_ELEMENTS), error, list);
    }
}
