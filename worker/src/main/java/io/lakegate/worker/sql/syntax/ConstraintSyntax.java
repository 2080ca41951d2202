package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.syntax.Definition.Name;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A constraint as written. That of a column has been made into the same constraint of the table. */
public sealed interface ConstraintSyntax {
    /** The collations that a column or an index may name. Text sorts by its bytes, as under these. */
    Set<String> COLLATIONS = Set.of("C", "POSIX", "default", "ucs_basic");
    /** Null if one is to be made up. */
    @Nullable
    String name();

    int at();

    /** The words that may follow a constraint. */
    record Marks(boolean deferrable, boolean deferred, boolean notValid, boolean noInherit) {}

    /** @param adopted the index of USING INDEX, in which case there are no columns */
    record Key(
            @Nullable String name,
            boolean primary,
            List<String> columns,
            IndexClauses clauses,
            @Nullable String adopted,
            Marks marks,
            int at)
            implements ConstraintSyntax {}

    /** @param options each as name=value */
    record IndexClauses(List<String> included, boolean nullsNotDistinct, List<String> options) {}

    record Check(@Nullable String name, Expression.Part condition, Marks marks, int at) implements ConstraintSyntax {}

    /** @param referenced none for the primary key */
    record Foreign(
            @Nullable String name,
            List<String> columns,
            Name table,
            List<String> referenced,
            Rules rules,
            Marks marks,
            int at)
            implements ConstraintSyntax {}

    record Rules(boolean matchFull, String onUpdate, String onDelete, List<String> cleared) {}

    /** What ALTER TABLE does to a constraint. */
    sealed interface Change {
        record Add(ConstraintSyntax constraint) implements Change {}

        record Drop(String name, boolean ifExists, boolean cascade) implements Change {}

        record Rename(String name, String to) implements Change {}

        record Validate(String name) implements Change {}

        record Retime(String name, Marks marks) implements Change {}

        /** ENABLE or DISABLE TRIGGER ALL. The only triggers are those of foreign keys. */
        record EnableTriggers(boolean enabled) implements Change {}

        /** A foreign key may refer to a key that the same statement adds. */
        default Definition.Action.Pass pass() {
            return switch (this) {
                case Drop _ -> Definition.Action.Pass.DROP;
                case Add add when !(add.constraint() instanceof Foreign) -> Definition.Action.Pass.OTHER;
                default -> Definition.Action.Pass.REFERENCE;
            };
        }
    }
}
