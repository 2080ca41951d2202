package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.syntax.ConstraintSyntax.IndexClauses;
import io.lakegate.worker.sql.syntax.Definition.Name;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement about an index, or a comment on a constraint. */
public sealed interface IndexStatement {
    record Create(
            @Nullable String name,
            boolean unique,
            boolean ifNotExists,
            Name table,
            String method,
            List<Element> elements,
            IndexClauses clauses,
            Expression.@Nullable Part predicate)
            implements IndexStatement {}

    record Element(
            Expression.Part expression,
            @Nullable String collation,
            @Nullable String operatorClass,
            boolean descending,
            boolean nullsFirst) {}

    record Drop(List<Name> names, boolean ifExists, boolean cascade) implements IndexStatement {}

    record Rename(Name name, boolean ifExists, String to) implements IndexStatement {}

    /** @param set each as name=value */
    record Options(Name name, boolean ifExists, List<String> set, List<String> reset) implements IndexStatement {}

    record Comment(Name name, @Nullable String text) implements IndexStatement {}

    record ConstraintComment(
            Name table, String name, @Nullable String text) implements IndexStatement {}
}
