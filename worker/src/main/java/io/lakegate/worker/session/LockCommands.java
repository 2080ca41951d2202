package io.lakegate.worker.session;

import io.lakegate.worker.result.Notices;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.statement.EnginePlanner;
import io.lakegate.worker.statement.TableLocks;

/** LOCK TABLE and SET CONSTRAINTS. */
record LockCommands(EnginePlanner queries, TransactionCommands block, Notices notices) {

    String lock(Command.Lock lock) {
        block.requireBlock("LOCK TABLE");
        new TableLocks(queries.context()).take(lock);
        return "LOCK TABLE";
    }

    String setConstraints(Command.SetConstraints set) {
        block.warnOutsideBlock("SET CONSTRAINTS");
        queries.context().triggers().setMode(set.names(), set.deferred());
        return "SET CONSTRAINTS";
    }
}
