package io.lakegate.worker.session;

import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.statement.Plan;
import java.time.Instant;
import java.util.List;

/** What Parse or PREPARE makes. */
record Statement(Command command, Plan plan, String text, boolean fromSql, Instant created) {
    Statement(Command command, Plan plan) {
        this(command, plan, "", false, Instant.EPOCH);
    }

    /** With the text that pg_stat_activity shows while it runs. */
    Statement writtenAs(String sql, boolean byPrepare) {
        return new Statement(command, plan, sql, byPrepare, Instant.now());
    }

    List<Integer> parameterOids() {
        return plan.parameterTypes().stream().map(PgType::oid).toList();
    }

    /** For an EXECUTE, the statement that it would run today. */
    Statement effective() {
        return plan instanceof ExecutePlan execute ? execute.target().orElse(this) : this;
    }

    boolean commitsByItself() {
        return command instanceof Command.Call
                || (command instanceof Command.Engine sql && sql.kind().effect() == StatementKind.Effect.MAINTAINS);
    }
}
