package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.transaction.SavepointReplay;
import io.lakegate.worker.transaction.Transaction;
import java.util.ArrayList;
import java.util.List;

/** A block's savepoints, oldest first. A name that is used again hides the older savepoint until it is released. */
final class Savepoints {
    private record Savepoint(String name, SavepointReplay.Point point, long portals, String readOnly) {}

    private final Transaction transaction;
    private final Settings settings;
    private final Portals portals;
    private final List<Savepoint> stack = new ArrayList<>();
    private boolean clearsAtEnd;

    Savepoints(Transaction transaction, Settings settings, Portals portals) {
        this.transaction = transaction;
        this.settings = settings;
        this.portals = portals;
    }

    boolean any() {
        return !stack.isEmpty();
    }

    String define(String name) {
        requireBlock("SAVEPOINT");
        stack.add(new Savepoint(name, transaction.mark(), portals.mark(), settings.get("transaction_read_only")));
        if (!clearsAtEnd) {
            clearsAtEnd = true;
            transaction.atEnd(() -> {
                clearsAtEnd = false;
                stack.clear();
            });
        }
        return "SAVEPOINT";
    }

    String release(String name) {
        int index = indexOf("RELEASE SAVEPOINT", name);
        // Of all settings, this one ends with the savepoint even if it is released.
        String readOnly = stack.get(index).readOnly();
        if (!readOnly.equals(settings.get("transaction_read_only"))) {
            settings.set("transaction_read_only", readOnly, true);
        }
        stack.subList(index, stack.size()).clear();
        return "RELEASE";
    }

    String rollBackTo(String name) {
        stack.subList(indexOf("ROLLBACK TO SAVEPOINT", name) + 1, stack.size()).clear();
        portals.closeSince(stack.getLast().portals());
        transaction.rewind(stack.getLast().point());
        return "ROLLBACK";
    }

    /** After an error. With a savepoint to go back to, DuckDB's transaction is kept, because it may still be valid. */
    void fail() {
        if (stack.isEmpty()) {
            transaction.fail();
        } else {
            portals.closeSince(stack.getLast().portals());
            transaction.failAfter(stack.getLast().point());
        }
    }

    private int indexOf(String command, String name) {
        requireBlock(command);
        for (int i = stack.size() - 1; i >= 0; i--) {
            if (stack.get(i).name().equals(name)) {
                return i;
            }
        }
        throw SqlException.missing(SqlState.INVALID_SAVEPOINT_SPECIFICATION, "savepoint", name);
    }

    private void requireBlock(String command) {
        if (transaction.status() == TransactionStatus.IDLE) {
            throw TransactionCommands.outsideBlock(command);
        }
    }
}
