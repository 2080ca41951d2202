package io.lakegate.worker.sql.declared;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of a record that says who may do what with its object.
 *
 * @param owner null if none has been recorded, as for what a plain DuckDB has made
 * @param grants null until something is granted or revoked
 * @param columns the grants on single columns, by their names
 * @param defaults a schema's or the database's, for what is created in it
 * @param role makes the record that of a role
 */
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record Access(
        @Nullable String owner,
        @Nullable Acl grants,
        Map<String, Acl> columns,
        @Nullable RowSecurity rowSecurity,
        Set<ViewOption> viewOptions,
        List<DefaultGrants> defaults,
        @Nullable RoleDefinition role) {
    public static final Access NONE = new Access(null, null, Map.of(), null, Set.of(), List.of(), null);

    /** Shown as the owner where none is recorded. The users with the role write or owner are its members. */
    public static final String DATABASE_OWNER = "pg_database_owner";

    public enum ViewOption {
        SECURITY_BARRIER,
        SECURITY_INVOKER,
        LOCAL_CHECK,
        CASCADED_CHECK;

        /** As {@code reloptions} has it. */
        public String text() {
            return switch (this) {
                case SECURITY_BARRIER, SECURITY_INVOKER -> name().toLowerCase(Locale.ROOT) + "=true";
                case LOCAL_CHECK -> "check_option=local";
                case CASCADED_CHECK -> "check_option=cascaded";
            };
        }
    }

    /** What holds for the objects of a kind that this role creates. A schema's are added to the database's. */
    public record DefaultGrants(String role, ObjectKind kind, Acl grants) {}

    public Access {
        // A record leaves out the keys of what it has none of.
        columns = Objects.requireNonNullElse(columns, Map.of());
        viewOptions = viewOptions == null ? Set.of() : Collections.unmodifiableSet(new TreeSet<>(viewOptions));
        defaults = Objects.requireNonNullElse(defaults, List.of());
        rowSecurity = RowSecurity.NONE.equals(rowSecurity) ? null : rowSecurity;
    }

    public RowSecurity rows() {
        return Objects.requireNonNullElse(rowSecurity, RowSecurity.NONE);
    }

    public Acl column(String name) {
        return columns.getOrDefault(name, Acl.EMPTY);
    }

    public Optional<Acl> defaultsOf(String creator, ObjectKind kind) {
        return defaults.stream()
                .filter(each -> each.role().equals(creator) && each.kind() == kind)
                .map(DefaultGrants::grants)
                .findFirst();
    }

    /** The roles that could not be dropped without changing it. */
    public Stream<String> roles() {
        return Stream.of(
                        Stream.ofNullable(owner),
                        Stream.ofNullable(grants).flatMap(Acl::roles),
                        columns.values().stream().flatMap(Acl::roles),
                        rows().policies().stream().flatMap(policy -> policy.roles().stream()),
                        defaults.stream()
                                .flatMap(each -> Stream.concat(
                                        Stream.of(each.role()), each.grants().roles())))
                .flatMap(names -> names);
    }

    /** The new owner takes the old one's place in the grants. */
    public Access passing(String from, String to) {
        return new Access(to, grants, columns, rowSecurity, viewOptions, defaults, role)
                .changingGrants(acl -> acl.replacing(from, to));
    }

    /** Those on the object and those on its columns. */
    public Access changingGrants(UnaryOperator<Acl> change) {
        Access changed = grants == null ? this : withGrants(change.apply(grants));
        for (Map.Entry<String, Acl> column : columns.entrySet()) {
            changed = changed.withColumn(column.getKey(), change.apply(column.getValue()));
        }
        return changed;
    }

    /** After a role has got another name. */
    public Access renamingRole(String from, String to) {
        UnaryOperator<String> name = old -> old.equals(from) ? to : old;
        return new Access(
                        from.equals(owner) ? to : owner,
                        grants,
                        columns,
                        rows().changing(policy -> policy.withRoles(
                                policy.roles().stream().map(name).toList())),
                        viewOptions,
                        defaults.stream()
                                .map(each -> new DefaultGrants(
                                        name.apply(each.role()),
                                        each.kind(),
                                        each.grants().replacing(from, to)))
                                .toList(),
                        role == null ? null : role.renaming(name))
                .changingGrants(acl -> acl.replacing(from, to));
    }

    Access renaming(ColumnRenaming renaming) {
        Map<String, Acl> renamed = new LinkedHashMap<>();
        columns.forEach((name, acl) -> renamed.put(renaming.name(name), acl));
        return withColumns(renamed).withRows(rows().changing(policy -> policy.changing(renaming::apply)));
    }

    Access retaining(Predicate<String> column) {
        Map<String, Acl> kept = new LinkedHashMap<>(columns);
        kept.keySet().removeIf(column.negate());
        return withColumns(kept);
    }

    public Access withGrants(@Nullable Acl changed) {
        return new Access(owner, changed, columns, rowSecurity, viewOptions, defaults, role);
    }

    public Access withColumn(String name, Acl acl) {
        Map<String, Acl> changed = new LinkedHashMap<>(columns);
        changed.put(name, acl);
        changed.values().remove(Acl.EMPTY);
        return withColumns(changed);
    }

    private Access withColumns(Map<String, Acl> changed) {
        return new Access(owner, grants, changed, rowSecurity, viewOptions, defaults, role);
    }

    public Access withRows(RowSecurity changed) {
        return new Access(owner, grants, columns, changed, viewOptions, defaults, role);
    }

    public Access withViewOptions(Set<ViewOption> changed) {
        return new Access(owner, grants, columns, rowSecurity, changed, defaults, role);
    }

    public Access withDefaults(List<DefaultGrants> changed) {
        return new Access(owner, grants, columns, rowSecurity, viewOptions, changed, role);
    }

    public Access withRole(RoleDefinition changed) {
        return new Access(owner, grants, columns, rowSecurity, viewOptions, defaults, changed);
    }
}
