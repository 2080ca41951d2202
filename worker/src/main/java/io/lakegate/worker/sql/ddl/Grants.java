package io.lakegate.worker.sql.ddl;

import io.lakegate.config.Role;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Acl;
import io.lakegate.worker.sql.declared.ObjectKind;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Roles;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.syntax.AccessStatement;
import io.lakegate.worker.sql.syntax.AccessStatement.Change;
import io.lakegate.worker.sql.syntax.AccessStatement.Wanted;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** GRANT and REVOKE of privileges, and ALTER DEFAULT PRIVILEGES. */
record Grants(AccessContext access, Change change) {
    /** The role whose grant it is, and those of the wanted privileges that it may pass on. */
    private record Grantor(String role, Set<Privilege> privileges) {}

    void on(AccessStatement.Objects objects) {
        if (change.grantor() != null
                && !access.existing(change.grantor()).equals(access.user().name())) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error("grantor must be current user");
        }
        List<Securable> found = access.find(objects);
        List<String> grantees = access.known(change.grantees(), true);
        for (Securable object : grantees.isEmpty() ? List.<Securable>of() : found) {
            access.keep(object, changed(object, grantees));
        }
    }

    private Access changed(Securable object, List<String> grantees) {
        Set<Privilege> whole = wanted(object.kind(), List::isEmpty);
        Access changed = object.access();
        if (!whole.isEmpty()) {
            Grantor grantor = grantor(
                    object, object.grants(), whole, object.kind().privileges(), "\"%s\"".formatted(object.name()));
            changed = changed.withGrants(applied(object, object.grants(), grantor, grantees));
        }
        Relation relation = object.relation();
        for (Wanted each : change.privileges()) {
            if (!each.columns().isEmpty() && (relation == null || object.kind() != ObjectKind.TABLE)) {
                throw SqlState.INVALID_GRANT_OPERATION.error("column privileges are only valid for relations");
            }
            each.columns().forEach(column -> Objects.requireNonNull(relation).requireColumn(column));
        }
        for (String column :
                relation == null || object.kind() != ObjectKind.TABLE ? List.<String>of() : relation.columnNames()) {
            Set<Privilege> own = wanted(ObjectKind.COLUMN, columns -> columns.contains(column));
            // What is revoked on a table is revoked on each of its columns.
            Set<Privilege> implied =
                    change.grants() || changed.column(column).items().isEmpty()
                            ? Set.of()
                            : Privilege.ordered(whole.stream().filter(ObjectKind.COLUMN.privileges()::contains));
            if (!own.isEmpty() || !implied.isEmpty()) {
                Acl both =
                        new Acl(Stream.concat(object.grants().items().stream(), changed.column(column).items().stream())
                                .toList());
                String name = relation == null ? "" : relation.describeColumn(column);
                Grantor grantor = grantor(object, both, Acl.union(own, implied), ObjectKind.COLUMN.privileges(), name);
                changed = changed.withColumn(column, applied(object, changed.column(column), grantor, grantees));
            }
        }
        return changed;
    }

    private Set<Privilege> wanted(ObjectKind kind, Predicate<List<String>> forColumns) {
        return Privilege.ordered(change.privileges().stream()
                .filter(each -> forColumns.test(each.columns()))
                .flatMap(each -> each.word().equals("all")
                        ? kind.privileges().stream()
                        : Stream.of(privilege(each.word(), kind))));
    }

    private static Privilege privilege(String word, ObjectKind kind) {
        Privilege privilege = Privilege.named(word)
                .orElseThrow(() -> SqlState.SYNTAX_ERROR.error("unrecognized privilege type \"%s\"", word));
        if (!kind.privileges().contains(privilege)) {
            throw SqlState.INVALID_GRANT_OPERATION.error("invalid privilege type %s for %s", privilege, kind.noun());
        }
        return privilege;
    }

    /** The nearest of the user's roles that may pass on the most. A superuser grants as the owner. */
    private Grantor grantor(Securable object, Acl held, Set<Privilege> wanted, Set<Privilege> all, String described) {
        Principal user = access.user();
        if (user.isSuperuser()) {
            return new Grantor(object.owner(), wanted);
        }
        Grantor best = new Grantor(user.name(), Set.of());
        for (String role : user.inherited()) {
            Set<Privilege> allowed = role.equals(object.owner())
                    ? wanted
                    : Privilege.ordered(held.options(Set.of(role)).stream().filter(wanted::contains));
            best = allowed.size() > best.privileges().size() ? new Grantor(role, allowed) : best;
        }
        // PostgreSQL only warns a user who has some privilege, but a role in the tenant is no grant.
        if (best.privileges().isEmpty() && all.stream().noneMatch(each -> held.gives(user.inherited(), each))) {
            access.refuseUnlessRestoring(object.denied());
        } else if (best.privileges().isEmpty()
                || (!best.privileges().equals(wanted)
                        && change.privileges().stream()
                                .noneMatch(each -> each.word().equals("all")))) {
            String amount = best.privileges().isEmpty() ? "no" : "not all";
            access.ddl()
                    .script()
                    .warn(
                            change.grants()
                                    ? SqlState.PRIVILEGE_NOT_GRANTED.error(
                                            "%s privileges were granted for %s", amount, described)
                                    : SqlState.PRIVILEGE_NOT_REVOKED.error(
                                            "%s privileges could be revoked for %s", amount, described));
        }
        return best;
    }

    private Acl applied(Securable object, Acl before, Grantor grantor, List<String> grantees) {
        Acl acl = before;
        for (String grantee : grantees) {
            requireEffective(object.kind(), grantee, grantor.privileges());
            if (!change.grants()) {
                acl = revoked(
                        access.roles(),
                        object.owner(),
                        acl,
                        grantee,
                        grantor.role(),
                        grantor.privileges(),
                        change.option(),
                        change.cascade());
                continue;
            }
            if (change.option() && grantee.equals(Acl.PUBLIC)) {
                throw SqlState.INVALID_GRANT_OPERATION.error("grant options can only be granted to roles");
            }
            if (change.option() && !grantor.role().equals(object.owner())) {
                requireNoCircle(object.owner(), acl, grantee, grantor);
            }
            acl = acl.granting(grantee, grantor.role(), grantor.privileges(), change.option());
        }
        return acl;
    }

    /** A reader or writer of the configuration has what that gives, whatever is granted or revoked. */
    private void requireEffective(ObjectKind kind, String grantee, Set<Privilege> privileges) {
        Principal role = access.rights().of(grantee);
        if (role.isSuperuser() || !access.roles().isConfigured(grantee)) {
            return;
        }
        String reason = "the configuration gives \"%s\" the role %s in this tenant"
                .formatted(grantee, role.level().key());
        if (!change.grants() && !change.option() && privileges.stream().anyMatch(each -> role.hasByLevel(kind, each))) {
            access.refuseUnlessRestoring(SqlState.INVALID_GRANT_OPERATION
                    .error("REVOKE cannot take effect: %s, and only a member has just what is granted", reason)
                    .withHint("Give the user the role member."));
        } else if (change.grants()
                && role.level() == Role.READ
                && privileges.stream().anyMatch(each -> !role.hasByLevel(kind, each))) {
            access.ddl()
                    .script()
                    .warn(SqlState.WARNING.error("%s, so it cannot write until it is made a member", reason));
        }
    }

    /** What the grantee has passed on goes too, unless it may still do that through another grant. */
    static Acl revoked(
            Roles all,
            String owner,
            Acl before,
            String grantee,
            String grantor,
            Set<Privilege> privileges,
            boolean onlyOption,
            boolean cascade) {
        Acl acl = before.revoking(grantee, grantor, privileges, onlyOption);
        Set<String> roles = all.inherited(grantee);
        Set<Privilege> lost =
                roles.contains(owner) ? Set.of() : Acl.without(before.options(Set.of(grantee)), acl.options(roles));
        for (Acl.Item item : acl.items()) {
            if (item.grantor().equals(grantee) && !Collections.disjoint(item.privileges(), lost)) {
                if (!cascade) {
                    throw SqlState.DEPENDENT_OBJECTS_STILL_EXIST
                            .error("dependent privileges exist")
                            .withHint("Use CASCADE to revoke them too.");
                }
                acl = revoked(all, owner, acl, item.grantee(), grantee, lost, false, true);
            }
        }
        return acl;
    }

    private void requireNoCircle(String owner, Acl acl, String grantee, Grantor grantor) {
        Acl without = acl;
        for (Acl.Item item : acl.items()) {
            if (item.grantee().equals(grantee)) {
                without = revoked(access.roles(), owner, without, grantee, item.grantor(), item.options(), true, true);
            }
        }
        Set<String> roles = access.roles().inherited(grantor.role());
        if (!without.options(roles).containsAll(grantor.privileges())) {
            throw SqlState.INVALID_GRANT_OPERATION.error("grant options cannot be granted back to your own grantor");
        }
    }

    void byDefault(AccessStatement.OfDefaults statement) {
        ObjectKind kind = statement.kind();
        if (change.privileges().stream().anyMatch(each -> !each.columns().isEmpty())) {
            throw SqlState.INVALID_GRANT_OPERATION.error("default privileges cannot be set for columns");
        }
        if (kind == ObjectKind.SCHEMA && !statement.schemas().isEmpty()) {
            throw SqlState.INVALID_GRANT_OPERATION.error(
                    "cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS");
        }
        List<String> creators = statement.roles().isEmpty()
                ? List.of(access.user().name())
                : access.known(statement.roles(), false).stream()
                        .filter(access::mayActFor)
                        .toList();
        List<String> grantees = access.known(change.grantees(), true);
        List<Securable> places = statement.schemas().isEmpty()
                ? List.of(access.rights().onDatabase())
                : statement.schemas().stream()
                        .distinct()
                        .map(access::schema)
                        .map(access.rights()::on)
                        .toList();
        for (Securable place : places) {
            List<Access.DefaultGrants> defaults = new ArrayList<>(place.access().defaults());
            for (String creator : creators) {
                Acl initial = statement.schemas().isEmpty() ? kind.initial(creator) : Acl.EMPTY;
                Securable future = new Securable(kind, kind.noun(), "", "", Access.NONE, creator, initial, null);
                Acl before = place.access().defaultsOf(creator, kind).orElse(initial);
                Acl after = applied(future, before, new Grantor(creator, wanted(kind, _ -> true)), grantees);
                defaults.removeIf(each -> each.role().equals(creator) && each.kind() == kind);
                if (!Set.copyOf(after.items()).equals(Set.copyOf(initial.items()))) {
                    defaults.add(new Access.DefaultGrants(creator, kind, after));
                }
            }
            access.keep(place, place.access().withDefaults(defaults));
        }
    }
}
