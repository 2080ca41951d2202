package io.lakegate.worker.transaction;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.access.Permissions;
import io.lakegate.worker.lock.Grant;
import io.lakegate.worker.lock.Lock;
import io.lakegate.worker.lock.Ranges;
import io.lakegate.worker.lock.Space;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Schemas;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Takes the locks of definitions and of LOCK TABLE. Each method returns true if the catalog has changed by the time that it
 * has them. Then names must be looked up again.
 */
public record DefinitionLocks(
        SessionConnection engine,
        TransactionState state,
        TransactionSnapshot snapshot,
        TransactionLocks tables,
        Permissions permissions) {
    /** For LOCK TABLE, which does not fix the transaction's snapshot. */
    public boolean lockTable(Relation table, LockMode mode, boolean waits) {
        if (!TransactionLocks.isShared(table)) {
            return false;
        }
        List<Lock> locks = List.of(lockOn(table, mode));
        return take(table, () -> {
            if (waits) {
                return tables.owner().lock(locks);
            }
            if (!tables.owner().tryLock(locks).isEmpty()) {
                throw SqlState.LOCK_NOT_AVAILABLE.error("could not obtain lock on relation \"%s\"", table.name());
            }
            return Grant.GRANTED;
        });
    }

    /** See {@link Environment#lock}. The two are taken together, so that nobody holds one and waits for the other. */
    boolean lock(Relation relation, LockMode mode) {
        if (permissions.isReadOnly() || !TransactionLocks.isShared(relation)) {
            return false;
        }
        Lock name = lockOn(Declarations.viewName(relation.schema(), relation.name()), LockMode.EXCLUSIVE);
        Lock own = lockOn(relation, mode);
        return take(
                relation, () -> tables.owner().lock(mode == LockMode.ACCESS_SHARE ? List.of(own) : List.of(own, name)));
    }

    boolean lockName(String record, LockMode mode) {
        return !permissions.isReadOnly() && outdates(() -> tables.owner().lock(List.of(lockOn(record, mode))));
    }

    /** For a statement whose names DuckDB resolves. It locks whatever they may stand for, and as strongly as it may need. */
    public boolean lockNamed(Analysis statement) {
        boolean outdated = false;
        for (Write write : statement.writes()) {
            RelationName name = write.relation();
            if (statement.kind().definesSchema()) {
                outdated |= lockSchema(name.name(), write.mode());
            } else if (!name.isTemporary()) {
                List<Relation> meant = tables.meant(name);
                for (Relation relation : write.mode() == Write.Mode.CREATE ? List.<Relation>of() : meant) {
                    outdated |= changesOnlyRows(statement, write)
                            ? lockTable(relation, LockMode.ROW_EXCLUSIVE, true)
                            : lock(relation, LockMode.ACCESS_EXCLUSIVE);
                    outdated |= write.renamed().isPresent()
                            && lockNewName(
                                    relation.schema(), write.renamed().get().name());
                }
                boolean creates = write.mode() == Write.Mode.CREATE || write.mode() == Write.Mode.REPLACE;
                outdated |= creates && lockNewName(name.schema(), name.name());
            }
        }
        return outdated;
    }

    private static boolean changesOnlyRows(Analysis statement, Write write) {
        return switch (write.mode()) {
            case APPEND, ADD_FILES, CHANGE -> statement.kind() != StatementKind.TRUNCATE_TABLE;
            case CREATE, REPLACE, ALTER, DROP -> false;
        };
    }

    private boolean lockSchema(String name, Write.Mode mode) {
        if (mode == Write.Mode.CREATE) {
            return catalog().namespace(name).isEmpty() && lockName(Declarations.viewName(name), LockMode.EXCLUSIVE);
        }
        return lockName(Declarations.viewName(name), LockMode.ACCESS_EXCLUSIVE)
                || catalog().relations().stream()
                        .filter(relation -> relation.schema().equalsIgnoreCase(name))
                        .anyMatch(relation -> lock(relation, LockMode.ACCESS_EXCLUSIVE));
    }

    private boolean lockNewName(String given, String name) {
        Catalog catalog = catalog();
        String schema = given.isEmpty()
                ? catalog.searched(false).stream()
                        .map(Namespace::name)
                        .findFirst()
                        .orElse("main")
                : given;
        return catalog.relation(List.of(schema, name)).isEmpty()
                && (lockName(Declarations.viewName(schema), LockMode.ACCESS_SHARE)
                        || lockName(Declarations.viewName(schema, name), LockMode.EXCLUSIVE));
    }

    /** As in PostgreSQL, the lock is given back if the relation has lost its name meanwhile. */
    private boolean take(Relation relation, Supplier<Grant> locking) {
        int mark = tables.owner().mark();
        boolean outdated = outdates(locking);
        if (outdated
                && catalog()
                        .namespace(relation.schema())
                        .map(schema -> schema.relations().get(relation.name()))
                        .filter(now -> now.oid() == relation.oid())
                        .isEmpty()) {
            tables.owner().releaseSince(mark);
        }
        return outdated;
    }

    @SuppressWarnings("ReferenceEquality") // Each state of the schemas is one object.
    private boolean outdates(Supplier<Grant> locking) {
        if (locking.get() == Grant.HELD_ALREADY) {
            return false;
        }
        Schemas before = catalog().schemas();
        snapshot.catchUpIfUnused();
        return catalog().schemas() != before;
    }

    private Catalog catalog() {
        return engine.catalog().refresh(state.hasStarted());
    }

    private static Lock lockOn(Relation relation, LockMode mode) {
        return new Lock(Space.RELATION, relation.oid(), mode, Ranges.ALL);
    }

    /** DuckDB ignores letter case. Two names with one hash only wait for each other. */
    private static Lock lockOn(String record, LockMode mode) {
        long hash = UUID.nameUUIDFromBytes(Lexer.fold(record).getBytes(UTF_8)).getMostSignificantBits();
        return new Lock(Space.OBJECT, hash, mode, Ranges.ALL);
    }
}
