package io.lakegate.worker.sql.change;

import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;

/** What a row's {@link Locator#id} says of it. Each kind has a range of ids, which begins at its SQL. */
public enum RowKind implements Fragment {
    /** It has DuckLake's rowid, which it keeps when it is updated or its file is merged. */
    NUMBERED(0),
    /** DuckDB has written it in this transaction. Its rowid is provisional, and may repeat. */
    WRITTEN(1),
    /** It has been inserted in this transaction's write set. */
    PENDING(2),
    /** The table's own columns hide what would tell it apart. */
    UNKNOWN(3),
    /** It was committed with a provisional rowid, so its file and position stand in. An update gives it a rowid. */
    PLACED(4);

    /** Where DuckLake's provisional rowids begin. */
    private static final long WIDTH = 1_000_000_000_000_000_000L;

    private static final List<RowKind> ALL = List.of(values());

    private final long first;

    RowKind(int range) {
        first = range * WIDTH;
    }

    public static RowKind of(long id) {
        return ALL.get((int) (id / WIDTH));
    }

    public long first() {
        return first;
    }

    /** Whether other transactions can see such a row, and know it by the same id. */
    public boolean isShared() {
        return this == NUMBERED || this == PLACED;
    }

    @Override
    public Sql sql() {
        return Sql.number(first);
    }

    /** Whether this id is of the kind. */
    public Sql has(Sql id) {
        return Sql.of("($1 BETWEEN $2 AND $3)", id, this, Sql.number(first + WIDTH - 1));
    }

    /** @param showsPlace whether the range has DuckLake's columns filename and snapshot_id */
    static Sql id(Sql range, boolean showsPlace) {
        Sql rowid = Sql.of("$1.rowid", range);
        return showsPlace
                ? Sql.of(
                        "CASE WHEN $1 < $2 OR $3.snapshot_id IS NULL THEN $1"
                                + " ELSE $4 + CAST(hash($3.filename, $3.file_row_number) >> 5 AS BIGINT) END",
                        rowid,
                        WRITTEN,
                        range,
                        PLACED)
                : Sql.of("CASE WHEN $1 THEN $2 ELSE $3 END", WRITTEN.has(rowid), UNKNOWN, rowid);
    }
}
