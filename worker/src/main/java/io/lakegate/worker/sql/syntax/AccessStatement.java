package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.declared.ObjectKind;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.declared.RoleDefinition;
import io.lakegate.worker.sql.lex.Source;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A statement about roles, privileges, owners or policies. */
public sealed interface AccessStatement {
    /** A role as written. With {@code isKeyword}, the name is current_user or session_user. PUBLIC has an empty name. */
    record Who(String name, boolean isKeyword) {}

    /** A privilege's keyword, or "all", and the columns that it is for, if any. */
    record Wanted(String word, List<String> columns) {}

    /** @param inSchemas whether the names are of schemas, and all their objects of the kind are meant */
    record Objects(ObjectKind kind, boolean inSchemas, List<Definition.Name> names) {}

    /** @param option whether the grant option is given too, or is all that is taken */
    record Change(
            boolean grants,
            boolean option,
            List<Wanted> privileges,
            List<Who> grantees,
            @Nullable Who grantor,
            boolean cascade) {}

    record OfPrivileges(Change change, Objects objects) implements AccessStatement {}

    record OfDefaults(List<Who> roles, List<String> schemas, ObjectKind kind, Change change)
            implements AccessStatement {}

    record OfMembers(boolean grants, boolean admin, List<Who> roles, List<Who> members) implements AccessStatement {}

    /**
     * @param flags those that are named, each with whether it is to be on
     * @param password empty to remove it, and null to leave it
     * @param memberships those that CREATE ROLE adds, in which the role's own name stands for itself
     */
    record RoleOptions(
            Map<RoleDefinition.Flag, Boolean> flags,
            @Nullable Integer connectionLimit,
            @Nullable String validUntil,
            @Nullable String password,
            List<OfMembers> memberships) {
        @Override
        public String toString() {
            return flags.toString();
        }
    }

    record CreateRole(String name, RoleOptions options) implements AccessStatement {}

    record AlterRole(Who role, RoleOptions options) implements AccessStatement {}

    record RenameRole(String from, String to) implements AccessStatement {}

    /** With no parameter it resets all, and with no values that one. */
    record SetForRole(Who role, @Nullable String parameter, List<String> values) implements AccessStatement {}

    record DropRoles(List<Who> roles, boolean ifExists) implements AccessStatement {}

    /** For a schema, the database or a macro. */
    record SetOwner(Objects object, Who owner) implements AccessStatement {}

    record Reassign(List<Who> roles, Who to) implements AccessStatement {}

    record DropOwned(List<Who> roles, boolean cascade) implements AccessStatement {}

    /** Each is null or empty if it is not given. */
    record PolicyClauses(
            List<Who> roles,
            @Nullable Source using,
            @Nullable Source check) {}

    /** @param command null for ALL */
    record CreatePolicy(
            String name,
            Definition.Name table,
            boolean permissive,
            @Nullable Privilege command,
            PolicyClauses clauses) implements AccessStatement {}

    record AlterPolicy(String name, Definition.Name table, String newName, PolicyClauses clauses)
            implements AccessStatement {}

    record DropPolicy(String name, Definition.Name table, boolean ifExists) implements AccessStatement {}
}
