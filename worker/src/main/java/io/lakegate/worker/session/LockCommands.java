package io.lakegate.worker.session;

import io.lakegate.worker.result.Notices;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.StatementLocks;
import java.util.List;

/** What asks a lake to wait or to put a check off, which it cannot do. The client is told what was not done. */
record LockCommands(EnginePlanner queries, TransactionCommands block, Notices notices) {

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
        queries.context().triggers().setMode(set.names(), set.deferred());
        return "SET CONSTRAINTS";
    }
}
