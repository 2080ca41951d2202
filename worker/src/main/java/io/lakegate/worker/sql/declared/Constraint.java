package io.lakegate.worker.sql.declared;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A constraint or an index of a table. DuckDB never learns of it. Its expressions are in PostgreSQL's SQL, over bare
 * column names.
 *
 * @param oid that of its index, if it has one. It is chosen once, and outlasts renames
 * @param parts the columns and expressions of a key or index, or the referring columns of a foreign key
 * @param condition a CHECK's expression, or a partial index's predicate
 * @param shown the condition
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
        @Nullable Shown shown,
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

    /** An expression as PostgreSQL prints it, in full and in its pretty form, but with every column in quotes. */
    public record Shown(String plain, String pretty) {
        /** @param quoting gives a column's name as it is to be printed */
        public String text(boolean isPretty, UnaryOperator<String> quoting) {
            return ColumnRenaming.respelled(isPretty ? pretty : plain, quoting);
        }
    }

    /**
     * @param expression a column's name in quotes, or an expression
     * @param column null for an expression
     * @param label its name as a column of the index
     * @param computed null for a column
     */
    public record Part(
            String expression,
            @Nullable String column,
            String label,
            @Nullable Computed computed,
            Order order) {
        public static Part of(String column) {
            return new Part(Sql.name(column).text(), column, column, null, Order.PLAIN);
        }
    }

    /**
     * @param type its {@code pg_type.typname}
     * @param call whether it is a call, which needs no parentheses in an index
     */
    public record Computed(String type, Shown shown, boolean call) {}

    /** The collation and the operator class are null if they are the usual ones. */
    public record Order(
            @Nullable String collation, @Nullable String operatorClass, boolean descending, boolean nullsFirst) {
        public static final Order PLAIN = new Order(null, null, false, false);
    }

    /**
     * @param included the columns of INCLUDE
     * @param options each as name=value
     */
    public record Index(
            String method,
            List<String> included,
            List<String> options,
            boolean nullsNotDistinct,
            @Nullable String comment) {
        Index including(List<String> names) {
            return new Index(method, names, options, nullsNotDistinct, comment);
        }
    }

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
            List<String> cleared) {
        /** What happens to the children when their parent is deleted, or else when its key changes. */
        public Action action(boolean deleted) {
            return Action.valueOf((deleted ? onDelete : onUpdate).replace(' ', '_'));
        }

        Reference with(long newKey, List<String> newCleared) {
            return new Reference(newKey, positions, matchFull, onUpdate, onDelete, newCleared);
        }
    }

    public enum Action {
        NO_ACTION,
        RESTRICT,
        CASCADE,
        SET_NULL,
        SET_DEFAULT
    }

    /** @param validated false after NOT VALID. New rows are checked all the same */
    public record Status(
            boolean validated,
            boolean deferrable,
            boolean deferred,
            boolean noInherit,
            @Nullable String comment) {
        public static final Status PLAIN = new Status(true, false, false, false, null);

        public Status asValidated() {
            return new Status(true, deferrable, deferred, noInherit, comment);
        }

        public Status asNotValid() {
            return new Status(false, deferrable, deferred, noInherit, comment);
        }
    }

    /** A new one has no OID and no name yet. */
    public static Constraint of(Kind kind, List<Part> parts, List<String> columns, Status status) {
        return new Constraint(0, "", kind, parts, null, null, columns, null, null, status);
    }

    public List<String> expressions() {
        return parts.stream().map(Part::expression).toList();
    }

    public boolean nullsNotDistinct() {
        return index != null && index.nullsNotDistinct();
    }

    /** Whether it is a key over all rows, with no expressions. A name that began with "is" would be stored as JSON. */
    public boolean keysPlainColumns() {
        return kind.isKey() && condition == null && keyColumns().size() == parts.size();
    }

    /** The parts that are columns. */
    public List<String> keyColumns() {
        return parts.stream().flatMap(part -> Stream.ofNullable(part.column())).toList();
    }

    public List<String> included() {
        return index == null ? List.of() : index.included();
    }

    public Constraint identified(long newOid, String newName) {
        return new Constraint(newOid, newName, kind, parts, condition, shown, columns, index, reference, status);
    }

    /** @param keys gives the new OID of the key that a foreign key refers to */
    public Constraint referring(LongUnaryOperator keys) {
        return reference == null ? this : with(reference.with(keys.applyAsLong(reference.key()), reference.cleared()));
    }

    public Constraint as(Kind other) {
        return new Constraint(oid, name, other, parts, condition, shown, columns, index, reference, status);
    }

    public Constraint withParts(List<Part> changed) {
        return new Constraint(oid, name, kind, changed, condition, shown, columns, index, reference, status);
    }

    public Constraint where(String text, Shown printed) {
        return new Constraint(oid, name, kind, parts, text, printed, columns, index, reference, status);
    }

    public Constraint with(Status changed) {
        return new Constraint(oid, name, kind, parts, condition, shown, columns, index, reference, changed);
    }

    public Constraint withComment(@Nullable String text) {
        return with(new Status(status.validated(), status.deferrable(), status.deferred(), status.noInherit(), text));
    }

    public Constraint withIndexComment(@Nullable String text) {
        return index == null
                ? this
                : with(new Index(index.method(), index.included(), index.options(), index.nullsNotDistinct(), text));
    }

    public Constraint withOptions(List<String> options) {
        return index == null
                ? this
                : with(new Index(index.method(), index.included(), options, index.nullsNotDistinct(), index.comment()));
    }

    public Constraint with(Reference changed) {
        return new Constraint(oid, name, kind, parts, condition, shown, columns, index, changed, status);
    }

    public Constraint with(Index changed) {
        return new Constraint(oid, name, kind, parts, condition, shown, columns, changed, reference, status);
    }
}
