package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.schema.Relation;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** LOCK TABLE. */
public record TableLocks(StatementContext context) {
    public void take(Command.Lock lock) {
        context.transaction().prepareToLock();
        for (List<String> name : lock.tables()) {
            while (isOutdatedBy(find(name), lock, new HashSet<>())) {
                // The name may now be that of another table.
            }
        }
    }

    private Relation find(List<String> name) {
        Relation relation = context.environment().table(name).orElseThrow(() -> missing(name));
        if (!canLock(relation)) {
            throw SqlState.WRONG_OBJECT_TYPE
                    .error("cannot lock relation \"%s\"", relation.name())
                    .withDetail("This operation is not supported for %s."
                            .formatted(
                                    relation.kind() == Relation.Kind.INDEX
                                            ? "indexes"
                                            : relation.kind().noun() + "s"));
        }
        return relation;
    }

    private SqlException missing(List<String> name) {
        String schema = name.size() > 1 ? name.get(name.size() - 2) : "pg_temp";
        return schema.equals("pg_temp")
                        || context.environment().catalog().namespace(schema).isPresent()
                ? SqlException.missing(SqlState.UNDEFINED_TABLE, "relation", String.join(".", name))
                : SqlException.missing(SqlState.INVALID_SCHEMA_NAME, "schema", schema);
    }

    private static boolean canLock(Relation relation) {
        return relation.kind() == Relation.Kind.TABLE || relation.kind() == Relation.Kind.VIEW;
    }

    /** Locks the relation and, if it is a view, all that it reads. */
    private boolean isOutdatedBy(Relation relation, Command.Lock lock, Set<Long> seen) {
        if (!canLock(relation) || !seen.add(relation.oid())) {
            return false;
        }
        LockMode mode = LockMode.valueOf(lock.mode());
        if (mode != LockMode.ACCESS_SHARE && relation.origin() != Relation.Origin.TEMPORARY) {
            context.permissions().requireWriter(relation.kind().noun() + " " + relation.name());
        }
        return context.transaction().definitionLocks().lockTable(relation, mode, lock.waits())
                || context.environment().dependencies(relation).stream()
                        .anyMatch(read -> isOutdatedBy(read, lock, seen));
    }
}
