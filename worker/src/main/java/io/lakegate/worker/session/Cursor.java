package io.lakegate.worker.session;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.Format;
import io.lakegate.worker.result.CursorRows;
import io.lakegate.worker.result.RowSource;
import io.lakegate.worker.sql.command.Command.Direction;
import java.util.List;

/** A place in a query's rows: before the first, which is 0, on one of them, or just after the last. */
final class Cursor {
    /** The rows that a FETCH passes over, one at a time. */
    final class Run {
        private final boolean forward;
        private long left;

        private Run(boolean forward, long count) {
            this.forward = forward;
            left = count;
        }

        /** The cursor moves as they are written. */
        RowSource rows(List<Format> formats) {
            return (out, limit, drain) -> {
                long written = 0;
                while (written < limit && left > 0) {
                    moveTo(position + (forward ? 1 : -1));
                    left = isOnRow() ? left - 1 : 0;
                    if (isOnRow()) {
                        rows.write(position, formats, out);
                        drain.run();
                        written++;
                    }
                }
                return written;
            };
        }

        /** Moves over all of them, and returns how many there were. */
        long skip() {
            if (left == 0) {
                return 0;
            }
            long from = position;
            moveTo(forward ? from + Math.min(left, Long.MAX_VALUE - 1 - from) : from - left);
            return Math.max(0, Math.abs(position - from) - (isOnRow() ? 0 : 1));
        }
    }

    final CursorRows rows;
    private final boolean scrolls;
    private long position;

    Cursor(CursorRows rows, boolean scrolls) {
        this.rows = rows;
        this.scrolls = scrolls;
    }

    /** Any other way of fetching is a jump and then one step forward. A MOVE 0 reads no row, so it needs no scrolling. */
    Run run(Direction direction, long count, boolean moves) {
        if (count == 0 && direction != Direction.ABSOLUTE) {
            return new Run(true, isOnRow() ? reach(position, moves) : 0);
        }
        return switch (direction) {
            case FORWARD, BACKWARD -> {
                boolean forward = (direction == Direction.FORWARD) == (count > 0);
                if (!forward && (position > 0 || count != Long.MAX_VALUE || !moves)) {
                    requireScrolling();
                }
                yield new Run(forward, Math.abs(count));
            }
            case RELATIVE -> new Run(true, reach(position + count, false));
            case ABSOLUTE -> {
                if (count < 0) {
                    requireScrolling();
                }
                yield new Run(true, reach(count < 0 ? rows.count() + 1 + count : count, false));
            }
        };
    }

    /** Stops just before the row, and returns how many steps lead on to it. */
    private int reach(long row, boolean inPlace) {
        if (position > 0 && row <= position && !inPlace) {
            requireScrolling();
        }
        moveTo(row - 1);
        return row > 0 ? 1 : 0;
    }

    private void moveTo(long row) {
        position = row <= 0 ? 0 : rows.has(row) ? row : rows.count() + 1;
    }

    private boolean isOnRow() {
        return position > 0 && rows.has(position);
    }

    private void requireScrolling() {
        if (!scrolls) {
            throw SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE
                    .error("cursor can only scan forward")
                    .withHint("Declare it with SCROLL option to enable backward scan.");
        }
    }
}
