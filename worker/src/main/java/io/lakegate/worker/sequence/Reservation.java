package io.lakegate.worker.sequence;

import io.lakegate.worker.sql.declared.Sequence.Position;

/**
 * How far a series has been reserved.
 *
 * @param revision counts the changes
 * @param setAt the revision of the last setval, which voids the ranges reserved before it
 * @param holder the worker that may have a range, {@link #NOBODY} or {@link #SEVERAL}
 * @param changed in seconds since 1970
 */
record Reservation(long value, boolean called, long revision, long setAt, String holder, long changed) {
    static final String NOBODY = "";
    static final String SEVERAL = "*";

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
