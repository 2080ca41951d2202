package io.lakegate.worker.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a statement does to an enum type or a domain. */
public sealed interface TypeStatement {
    record CreateEnum(List<String> labels) implements TypeStatement {}

    /** The column stands for the domain's values. */
    record CreateDomain(Definition.Column value) implements TypeStatement {}

    /** With no neighbour, the label goes last. */
    record AddLabel(
            String label, boolean ifNotExists, @Nullable String neighbour, boolean before) implements TypeStatement {}

    record RenameLabel(String label, String to) implements TypeStatement {}

    record AddCheck(ConstraintSyntax check) implements TypeStatement {}

    record DropCheck(String name, boolean ifExists) implements TypeStatement {}

    record SetDefault(Definition.@Nullable Default fallback) implements TypeStatement {}

    record SetNotNull(boolean notNull) implements TypeStatement {}

    record Rename(String to) implements TypeStatement {}

    record SetSchema(String to) implements TypeStatement {}

    record Comment(@Nullable String text) implements TypeStatement {}

    record OwnerTo(AccessStatement.Who role) implements TypeStatement {}
}
