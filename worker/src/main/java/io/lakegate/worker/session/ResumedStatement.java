package io.lakegate.worker.session;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.statement.DescribeMode;
import io.lakegate.worker.statement.Outcome;
import io.lakegate.worker.statement.Plan;
import io.lakegate.worker.statement.RowPlan;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * A statement that was prepared on another worker. It is planned when it is next used, as PostgreSQL plans a statement
 * again, so one whose table has gone fails then and by itself.
 *
 * @param columnOids the result's types, which the client may have been told
 */
record ResumedStatement(String sql, List<PgType> parameterTypes, String columnOids) implements Plan {
    static List<String> fieldsOf(Statement statement) {
        String sql = statement.fromSql() && statement.command() instanceof Command.Engine own
                ? own.source().statementText()
                : "";
        return List.of(
                statement.text(),
                sql,
                Long.toString(statement.created().toEpochMilli()),
                oids(statement.plan().parameterTypes()),
                columnOids(statement));
    }

    static Statement restore(List<String> fields) {
        boolean fromSql = !fields.get(1).isEmpty();
        List<PgType> types = Stream.of(fields.get(3).split(" "))
                .filter(oid -> !oid.isEmpty())
                .map(oid -> withOid(Integer.parseInt(oid)))
                .toList();
        return new Statement(
                new Command.Empty(),
                new ResumedStatement(fields.get(fromSql ? 1 : 0), types, fields.get(4)),
                fields.getFirst(),
                fromSql,
                Instant.ofEpochMilli(Long.parseLong(fields.get(2))));
    }

    /** Of a type of the lake's own, only the OID is needed until the statement is planned. */
    private static PgType withOid(int oid) {
        return PgType.withOid(oid)
                .orElseGet(() -> new PgType(BaseType.TEXT, false, PgType.NO_MODIFIER, new PgType.Enumeration(oid, "")));
    }

    static Statement resume(Statement statement, Planner planner) {
        if (!(statement.plan() instanceof ResumedStatement resumed)) {
            return statement;
        }
        Statement planned = planner.planOne(resumed.sql, statement.parameterOids(), DescribeMode.RUNS_LATER);
        if (!columnOids(planned).equals(resumed.columnOids)) {
            planned.plan().close();
            throw RowPlan.typesChanged();
        }
        return new Statement(
                planned.command(), planned.plan(), statement.text(), statement.fromSql(), statement.created());
    }

    /** The columns of FETCH and EXECUTE are those of whatever they name when they run. */
    private static String columnOids(Statement statement) {
        return statement.command() instanceof Command.Engine
                ? oids(statement.plan().columnTypes())
                : "";
    }

    private static String oids(List<PgType> types) {
        return types.stream().map(type -> String.valueOf(type.oid())).collect(joining(" "));
    }

    @Override
    public Outcome run(Parameters parameters, List<Format> formats) {
        throw new IllegalStateException("a statement is planned again before it runs");
    }
}
