package io.lakegate.worker.session;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.statement.InternalQueries;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What asks a lake to wait or to put a check off, which it cannot do. The client is told what was not done. */
record LockCommands(InternalQueries queries, TransactionCommands block, Notices notices) {
    private static final String INSTEAD = "Transactions never wait for each other here. If two change the same table,"
            + " the second to commit may fail with SQLSTATE 40001. Advisory locks do wait.";

    private static final String DEFERRABLE = """
            SELECT bool_and(condeferrable)::text, bool_or(contype <> 'f')::text
            FROM pg_catalog.pg_constraint c JOIN pg_catalog.pg_namespace n ON n.oid = c.connamespace
            WHERE conname = %s AND %s""";

    String lock(Command.Lock lock) {
        block.requireBlock("LOCK TABLE");
        for (List<String> table : lock.tables()) {
            queries.columnTypes("SELECT 1 FROM "
                    + table.stream().map(part -> identifier(part)).collect(Collectors.joining(".")));
        }
        // The snapshot already keeps a table readable, which is all that this mode promises.
        if (!lock.mode().equals("ACCESS SHARE")) {
            notices.tell("LOCK TABLE takes no lock", INSTEAD);
        }
        return "LOCK TABLE";
    }

    String setConstraints(Command.SetConstraints set) {
        block.warnOutsideBlock("SET CONSTRAINTS");
        boolean enforced = false;
        for (List<String> name : set.names()) {
            String schema = name.size() > 1
                    ? "nspname = " + literal(name.get(name.size() - 2))
                    : "nspname = ANY (current_schemas(true))";
            List<Optional<String>> found = queries.textRow(DEFERRABLE.formatted(literal(name.getLast()), schema));
            String deferrable = found.getFirst()
                    .orElseThrow(() -> new SqlException(
                            SqlState.UNDEFINED_OBJECT, "constraint \"%s\" does not exist".formatted(name.getLast())));
            if (set.deferred() && deferrable.equals("false")) {
                throw new SqlException(
                        SqlState.WRONG_OBJECT_TYPE, "constraint \"%s\" is not deferrable".formatted(name.getLast()));
            }
            enforced |= found.getLast().orElseThrow().equals("true");
        }
        if (set.deferred() && (enforced || (set.names().isEmpty() && hasDeferrableKeys()))) {
            notices.tell("keys are not deferred", "A key is checked at the end of each statement.");
        }
        return "SET CONSTRAINTS";
    }

    private boolean hasDeferrableKeys() {
        return queries.textRow(
                        "SELECT min(conname::text) FROM pg_catalog.pg_constraint WHERE condeferrable AND contype <> 'f'")
                .getFirst()
                .isPresent();
    }

    /** The plan as it is, unless its statement has FOR UPDATE or the like. */
    Plan withRowLocks(Command.Engine command, Plan plan) {
        return plan.analysis()
                .flatMap(Analysis::rowLock)
                .filter(_ -> command.kind().effect() != StatementKind.Effect.CHANGES_SCHEMA
                        && !command.kind().isExplain())
                .<Plan>map(kind -> new Unlocked(this, kind, plan))
                .orElse(plan);
    }

    private record Unlocked(LockCommands locks, StatementKind kind, Plan plan) implements Plan {
        @Override
        public Optional<Analysis> analysis() {
            return plan.analysis();
        }

        @Override
        public List<PgType> parameterTypes() {
            return plan.parameterTypes();
        }

        @Override
        public Optional<List<Column>> columns() {
            return plan.columns();
        }

        @Override
        public Outcome run(Parameters parameters, List<Format> formats) {
            locks.queries().transaction().requireLakeWritable(kind);
            String clause = kind.command().substring("SELECT ".length());
            locks.notices().tell(clause + " locks no rows, so none are waited for or skipped", INSTEAD);
            return plan.run(parameters, formats);
        }

        @Override
        public void close() {
            plan.close();
        }
    }
}
