package io.lakegate.worker.statement;

import io.lakegate.config.Role;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Securable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** LOCK TABLE. */
public record TableLocks(StatementContext context) {
    public void take(Command.Lock lock) {
        context.transaction().prepareToLock();
        for (List<String> name : lock.tables()) {
            while (isOutdatedBy(find(name), context.environment().rights().current(), lock, new HashSet<>())) {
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

    /** A view's owner must be allowed to lock what the view reads. */
    private static void requireMayLock(Principal user, Securable subject, LockMode mode) {
        List<Privilege> anyOf = new ArrayList<>(List.of(Privilege.UPDATE, Privilege.DELETE, Privilege.TRUNCATE));
        if (mode == LockMode.ACCESS_SHARE) {
            anyOf = List.of(Privilege.SELECT);
        } else if (mode == LockMode.ROW_EXCLUSIVE) {
            anyOf.add(Privilege.INSERT);
        }
        if (anyOf.stream().noneMatch(privilege -> user.has(subject, privilege))) {
            throw subject.denied();
        }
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
    private boolean isOutdatedBy(Relation relation, Principal user, Command.Lock lock, Set<Long> seen) {
        if (!canLock(relation) || !seen.add(relation.oid())) {
            return false;
        }
        LockMode mode = LockMode.valueOf(lock.mode());
        Rights rights = context.environment().rights();
        rights.requireValid();
        requireMayLock(user, rights.on(relation), mode);
        if (mode != LockMode.ACCESS_SHARE
                && relation.origin() != Relation.Origin.TEMPORARY
                && user.level() != Role.MEMBER) {
            context.permissions().requireNoReader(relation.kind().noun() + " " + relation.name());
        }
        return context.transaction().definitionLocks().lockTable(relation, mode, lock.waits())
                || context.environment().dependencies(relation).stream()
                        .anyMatch(read -> isOutdatedBy(read, rights.runnerOf(relation), lock, seen));
    }
}
