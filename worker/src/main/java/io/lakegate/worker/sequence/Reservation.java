package io.lakegate.worker.sequence;

import io.lakegate.worker.sql.declared.Sequence.Position;
import java.util.List;

/**
 * How far a series has been reserved.
 *
 * @param revision counts the changes
 * @param setAt the revision of the last setval, which voids the blocks reserved before it
 * @param holder the worker that may have a block, {@link #NOBODY} or {@link #SEVERAL}
 * @param changed in seconds since 1970
 */
record Reservation(long value, boolean called, long revision, long setAt, String holder, long changed) {
    static final String NOBODY = "";
    static final String SEVERAL = "*";

    /** In the order of the table's columns, after the series. */
    static Reservation of(List<String> cells) {
        return new Reservation(
                Long.parseLong(cells.get(0)),
                cells.get(1).equals("1"),
                Long.parseLong(cells.get(2)),
                Long.parseLong(cells.get(3)),
                cells.get(4),
                Long.parseLong(cells.get(5)));
    }

    List<String> cells() {
        return List.of("" + value, called ? "1" : "0", "" + revision, "" + setAt, holder, "" + changed);
    }

    Position position() {
        return new Position(value, called);
    }

    Reservation movedTo(Position position, String newHolder) {
        return new Reservation(
                position.value(), position.called(), revision + 1, setAt, newHolder, System.currentTimeMillis() / 1000);
    }

    Reservation setTo(Position position) {
        return new Reservation(value, called, revision, revision + 1, holder, changed).movedTo(position, holder);
    }
}
