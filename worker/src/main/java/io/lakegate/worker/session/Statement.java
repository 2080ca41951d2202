package io.lakegate.worker.session;

import io.lakegate.worker.execution.Plan;
import io.lakegate.worker.execution.Transaction;
import io.lakegate.worker.sql.command.Command;

/** What Parse makes. */
record Statement(Command command, Plan plan, String text) {
    Statement(Command command, Plan plan) {
        this(command, plan, "");
    }

    /** With the text that pg_stat_activity shows while it runs. */
    Statement writtenAs(String sql) {
        return new Statement(command, plan, sql);
    }

    void requireAllowedIn(Transaction transaction) {
        if (!command.endsTransaction()) {
            transaction.requireUsable();
        }
    }
}
