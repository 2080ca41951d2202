package io.lakegate.worker.sql.declared;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A constraint or an index of a table. DuckDB never learns of it. Its expressions are in PostgreSQL's SQL, over bare
 * column names.
 *
 * @param oid that of its index, if it has one. It is chosen once, and outlasts renames
 * @param parts the columns and expressions of a key or index, or the referring columns of a foreign key
 * @param condition a CHECK's expression, or a partial index's predicate
 * @param columns every column that it mentions
 * @param index null for a CHECK or a foreign key
 * @param reference a foreign key's
 */
public record Constraint(
        long oid,
        String name,
        Kind kind,
        List<Part> parts,
        @Nullable String condition,
        List<String> columns,
        @Nullable Index index,
        @Nullable Reference reference,
        Status status) {
    public enum Kind {
        PRIMARY_KEY,
        UNIQUE,
        UNIQUE_INDEX,
        INDEX,
        CHECK,
        FOREIGN_KEY;

        /** Whether no two rows may agree in it. */
        public boolean isKey() {
            return this == PRIMARY_KEY || this == UNIQUE || this == UNIQUE_INDEX;
        }

        /** Whether it is more than an index, so that pg_constraint has it. */
        public boolean isConstraint() {
            return this != UNIQUE_INDEX && this != INDEX;
        }
    }

    /**
     * @param expression a column's name, quoted if need be, or an expression
     * @param column null for an expression
     */
    public record Part(
            String expression,
            @Nullable String column,
            @Nullable String collation,
            @Nullable String operatorClass,
            boolean descending,
            boolean nullsFirst) {}

    /**
     * @param included the columns of INCLUDE
     * @param options each as name=value
     */
    public record Index(
            String method,
            List<String> included,
            List<String> options,
            boolean nullsNotDistinct,
            @Nullable String comment) {}

    /**
     * @param key the OID of the key that is referred to, so that no rename need touch this record
     * @param positions for each referring column, its place among that key's parts, from 0
     * @param onUpdate as SQL has it, such as NO ACTION
     * @param cleared the columns of ON DELETE SET NULL or SET DEFAULT, if it names any
     */
    public record Reference(
            long key,
            List<Integer> positions,
            boolean matchFull,
            String onUpdate,
            String onDelete,
            List<String> cleared) {}

    /** @param validated false after NOT VALID. New rows are checked all the same */
    public record Status(
            boolean validated,
            boolean deferrable,
            boolean deferred,
            boolean noInherit,
            @Nullable String comment) {
        public static final Status PLAIN = new Status(true, false, false, false, null);
    }

    public List<String> expressions() {
        return parts.stream().map(Part::expression).toList();
    }

    public boolean nullsNotDistinct() {
        return index != null && index.nullsNotDistinct();
    }

    public Constraint identified(long newOid, String newName) {
        return new Constraint(newOid, newName, kind, parts, condition, columns, index, reference, status);
    }

    public Constraint with(Status changed) {
        return new Constraint(oid, name, kind, parts, condition, columns, index, reference, changed);
    }
}
