package io.lakegate.worker.sql.ddl;

import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Relation;
import java.util.function.Supplier;

/**
 * Takes a definition's locks as its names are resolved. A lock may show that what a stage has seen of the catalog is out
 * of date, and then that stage is translated again. So a stage must lock before it has any effect.
 *
 * <p>Whoever makes, changes or drops an object also holds the lock on its name, because DuckLake lets only one of two
 * transactions write the object's record.
 */
record StageLocks(Environment environment) {
    private static final class Outdated extends RuntimeException {
        private static final long serialVersionUID = 1;

        Outdated() {
            super(null, null, false, false);
        }
    }

    /** Repeats the translation of a stage until no lock has outdated it. */
    static <T> T settled(Supplier<T> translation) {
        while (true) {
            try {
                return translation.get();
            } catch (Outdated _) {
                // It has one more lock now.
            }
        }
    }

    private static void requireCurrent(boolean outdated) {
        if (outdated) {
            throw new Outdated();
        }
    }

    void relation(Relation relation, LockMode mode) {
        requireCurrent(environment.lock(relation, mode));
    }

    /** For what a new object depends on, and which must not be dropped before that is committed. */
    void dependency(Relation relation) {
        relation(relation, LockMode.ACCESS_SHARE);
    }

    /** For a name that is free, and is about to be taken. */
    void newName(QualifiedName name) {
        if (!name.isTemporary()) {
            schema(name.schema(), LockMode.ACCESS_SHARE);
            record(name.record());
        }
    }

    void record(QualifiedName record) {
        requireCurrent(!record.isTemporary() && environment.lockName(record.name(), LockMode.EXCLUSIVE));
    }

    void schema(String name, LockMode mode) {
        name(Declarations.viewName(name), mode);
    }

    void name(String record, LockMode mode) {
        requireCurrent(environment.lockName(record, mode));
    }
}
