package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Severity;
import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.result.Notices;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.transaction.Transaction;
import java.util.List;
import java.util.Map;

/** Begins and ends blocks, and sets their modes. Each command returns its tag. */
final class TransactionCommands {
    private final Transaction transaction;
    private final Settings settings;
    private final Savepoints savepoints;
    private final Notices notices;

    /** The statements of a Query that has several form a block of a kind. */
    boolean implicitBlock;

    TransactionCommands(Transaction transaction, Settings settings, Savepoints savepoints, Notices notices) {
        this.transaction = transaction;
        this.settings = settings;
        this.savepoints = savepoints;
        this.notices = notices;
    }

    String begin(Command.Begin begin) {
        if (inBlock()) {
            notices.warn(SqlState.ACTIVE_SQL_TRANSACTION, "there is already a transaction in progress");
        }
        transaction.begin();
        begin.modes().forEach((name, value) -> setMode(name, List.of(value)));
        return begin.tag();
    }

    String end(boolean commit, boolean chain) {
        if (!inBlock() && chain) {
            throw outsideBlock((commit ? "COMMIT" : "ROLLBACK") + " AND CHAIN");
        }
        if (!inBlock()) {
            notices.warn(SqlState.NO_ACTIVE_SQL_TRANSACTION, "there is no transaction in progress");
        }
        Map<String, String> modes = chain ? settings.modes() : Map.of();
        // PostgreSQL answers COMMIT in a failed transaction with the tag ROLLBACK, and drivers rely on it.
        boolean commits = commit && transaction.status() != TransactionStatus.FAILED;
        if (commits) {
            transaction.commit();
        } else {
            transaction.rollback();
        }
        if (chain) {
            begin(new Command.Begin("BEGIN", modes));
        }
        return commits ? "COMMIT" : "ROLLBACK";
    }

    String setModes(Command.SetModes set) {
        if (set.asDefault()) {
            set.modes().forEach((name, value) -> settings.set("default_" + name, value, false));
        } else {
            warnOutsideBlock("SET TRANSACTION");
            set.modes().forEach((name, value) -> setMode(name, List.of(value)));
        }
        return "SET";
    }

    /** The id is one that pg_export_snapshot gave, which is the lake's own. */
    String setSnapshot(String id) {
        warnOutsideBlock("SET TRANSACTION");
        if (transaction.hasStarted() || savepoints.any()) {
            throw SqlState.ACTIVE_SQL_TRANSACTION.error("SET TRANSACTION SNAPSHOT must be called before any query");
        }
        if (settings.get("transaction_isolation").startsWith("read ")) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error(
                    "a snapshot-importing transaction must have isolation level SERIALIZABLE or REPEATABLE READ");
        }
        if (!id.matches("\\d+")) {
            throw SqlException.invalidParameter("invalid snapshot identifier: \"%s\"".formatted(id));
        }
        settings.set(Settings.SNAPSHOT, id, true);
        return "SET";
    }

    /** SET of any parameter, since a few of them are the transaction's modes. */
    String set(Command.Set set) {
        if (set.local()) {
            warnOutsideBlock("SET LOCAL");
        }
        if (settings.modes().containsKey(set.name())) {
            setMode(set.name(), set.values());
        } else {
            settings.set(set.name(), set.values(), set.local());
        }
        return set.tag();
    }

    private void setMode(String name, List<String> values) {
        String before = settings.get(name);
        settings.set(name, values, true);
        boolean tightens = name.equals("transaction_read_only") && settings.isOn(name);
        if (tightens || before.equals(settings.get(name))) {
            return;
        }
        if (transaction.hasStarted()) {
            throw SqlState.ACTIVE_SQL_TRANSACTION.error(name + " must be set before any query");
        }
        if (savepoints.any()) {
            throw SqlState.ACTIVE_SQL_TRANSACTION.error(name + " must not be set in a subtransaction");
        }
    }

    void warnOutsideBlock(String command) {
        if (!inBlock() && !implicitBlock) {
            notices.send(Severity.WARNING, outsideBlock(command));
        }
    }

    void requireBlock(String command) {
        if (!inBlock() && !implicitBlock) {
            throw outsideBlock(command);
        }
    }

    static SqlException outsideBlock(String command) {
        return SqlState.NO_ACTIVE_SQL_TRANSACTION.error(command + " can only be used in transaction blocks");
    }

    private boolean inBlock() {
        return transaction.status() != TransactionStatus.IDLE;
    }
}
