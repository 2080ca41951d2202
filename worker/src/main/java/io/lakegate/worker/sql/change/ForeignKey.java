package io.lakegate.worker.sql.change;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.schema.ConstraintList;
import io.lakegate.worker.sql.schema.Relation;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A foreign key with both of its tables.
 *
 * @param referenced the parent's columns, in the order of {@link #columns}
 */
public record ForeignKey(Constraint constraint, Relation child, Relation parent, List<String> referenced) {
    public static ForeignKey of(ConstraintList all, ConstraintList.Entry entry) {
        Constraint.Reference reference = requireNonNull(entry.constraint().reference());
        return new ForeignKey(
                entry.constraint(), entry.table(), all.referenced(reference).table(), all.referencedColumns(reference));
    }

    public Constraint.Reference reference() {
        return requireNonNull(constraint.reference());
    }

    /** The child's. */
    public List<String> columns() {
        return constraint.keyColumns();
    }

    /** How many parts of a child's key must not be NULL for it to need a parent. */
    public int leastParts() {
        return reference().matchFull() ? 1 : columns().size();
    }

    public boolean refersToOwnTable() {
        return child.oid() == parent.oid();
    }

    /** The error for a child's key that no parent has. */
    public SqlException notPresent(List<@Nullable String> values) {
        String message = "insert or update on table \"%s\" violates foreign key constraint \"%s\"";
        return located(SqlState.FOREIGN_KEY_VIOLATION.error(message.formatted(child.name(), constraint.name())))
                .withDetail(
                        values.stream().anyMatch(Objects::isNull)
                                ? "MATCH FULL does not allow mixing of null and nonnull key values."
                                : "%s is not present in table \"%s\"."
                                        .formatted(shown(columns(), values), parent.name()));
    }

    /** The error for a parent's key that is gone. */
    public SqlException stillReferenced(List<@Nullable String> values) {
        String message = "update or delete on table \"%s\" violates foreign key constraint \"%s\" on table \"%s\""
                .formatted(parent.name(), constraint.name(), child.name());
        return located(SqlState.FOREIGN_KEY_VIOLATION.error(message)).withDetail(referrers(values));
    }

    /** The same, where an action was due, but the statement's rows are not known. */
    public SqlException actionImpossible(List<@Nullable String> values) {
        return actionImpossible().withDetail(referrers(values));
    }

    public SqlException actionImpossible() {
        String message =
                "the action of foreign key constraint \"%s\" on table \"%s\" is not supported in this statement"
                        .formatted(constraint.name(), child.name());
        return located(SqlState.FEATURE_NOT_SUPPORTED.error(message))
                .withHint("Use UPDATE or DELETE in PostgreSQL's syntax and dialect.");
    }

    private String referrers(List<@Nullable String> values) {
        return "%s is still referenced from table \"%s\".".formatted(shown(referenced, values), child.name());
    }

    private static String shown(List<String> names, List<@Nullable String> values) {
        return "Key (%s)=(%s)".formatted(String.join(", ", names), String.join(", ", values));
    }

    private SqlException located(SqlException error) {
        return error.with(SqlException.Field.SCHEMA, child.schema())
                .with(SqlException.Field.TABLE, child.name())
                .with(SqlException.Field.CONSTRAINT, constraint.name());
    }
}
