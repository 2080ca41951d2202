package io.lakegate.worker.session;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.result.Notices;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.StatementLocks;
import java.util.List;

/** What asks a lake to wait or to put a check off, which it cannot do. The client is told what was not done. */
record LockCommands(EnginePlanner queries, TransactionCommands block, Notices notices) {
    private static final String DEFERRABLE = """
            SELECT bool_and(condeferrable), bool_or(contype <> 'f')
            FROM pg_catalog.pg_constraint c JOIN pg_catalog.pg_namespace n ON n.oid = c.connamespace
            WHERE conname = $1 AND $2""";

    private static final Sql ANY_DEFERRABLE_KEY =
            Sql.of("SELECT count(*) > 0 FROM pg_catalog.pg_constraint WHERE condeferrable AND contype <> 'f'");

    String lock(Command.Lock lock) {
        block.requireBlock("LOCK TABLE");
        for (List<String> table : lock.tables()) {
            queries.columnTypes(Sql.of("SELECT 1 FROM $1", Sql.name(table)));
        }
        // The snapshot already keeps a table readable, which is all that this mode promises.
        if (!lock.mode().equals("ACCESS SHARE")) {
            notices.tell("LOCK TABLE takes no lock", StatementLocks.NO_WAITING);
        }
        return "LOCK TABLE";
    }

    String setConstraints(Command.SetConstraints set) {
        block.warnOutsideBlock("SET CONSTRAINTS");
        boolean enforced = false;
        for (List<String> name : set.names()) {
            Sql schema = name.size() > 1
                    ? Sql.of("nspname = $1", Sql.literal(name.get(name.size() - 2)))
                    : Sql.of("nspname = ANY (current_schemas(true))");
            Row found = queries.row(Sql.of(DEFERRABLE, Sql.literal(name.getLast()), schema));
            if (found.isNull(0)) {
                throw SqlException.missing(SqlState.UNDEFINED_OBJECT, "constraint", name.getLast());
            }
            if (set.deferred() && !found.isTrue(0)) {
                throw SqlState.WRONG_OBJECT_TYPE.error("constraint \"%s\" is not deferrable", name.getLast());
            }
            enforced |= found.isTrue(1);
        }
        if (set.deferred()
                && (set.names().isEmpty() ? queries.row(ANY_DEFERRABLE_KEY).isTrue(0) : enforced)) {
            notices.tell("keys are not deferred", "A key is checked at the end of each statement.");
        }
        return "SET CONSTRAINTS";
    }
}
