package io.lakegate.worker.session;

import io.lakegate.worker.execution.Plan;
import io.lakegate.worker.execution.Transaction;
import io.lakegate.worker.sql.command.Command;

/** What Parse makes. */
record Statement(Command command, Plan plan) {
    void requireAllowedIn(Transaction transaction) {
        if (!command.endsTransaction()) {
            transaction.requireUsable();
        }
    }
}
