package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Acl;
import io.lakegate.worker.sql.declared.ObjectKind;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.declared.RowSecurity;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Roles;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.schema.Sequences;
import io.lakegate.worker.sql.syntax.AccessStatement;
import io.lakegate.worker.sql.syntax.AccessStatement.Who;
import java.util.List;
import java.util.stream.Stream;

/** OWNER TO, REASSIGN OWNED and DROP OWNED. */
record Owners(AccessContext access) {
    void set(Securable object, Who written) {
        Principal user = access.user();
        for (String role : access.known(List.of(written), false)) {
            if (role.equals(object.owner())) {
                return;
            }
            if (!user.owns(object)) {
                access.refuseUnlessRestoring(object.notOwned());
            } else if (access.mayActFor(role)) {
                Relation relation = object.relation();
                if (relation != null
                        && object.kind() == ObjectKind.SEQUENCE
                        && Sequences.definition(relation).owner() != null) {
                    throw SqlState.FEATURE_NOT_SUPPORTED
                            .error("cannot change owner of sequence \"%s\"", object.name())
                            .withDetail("It is linked to a table, and has that table's owner.");
                }
                requireMayCreate(object, role);
                pass(object, role);
                if (relation != null) {
                    access.ddl()
                            .sequences()
                            .ownedBy(relation.schema(), relation.name())
                            .forEach(owned -> pass(access.rights().on(owned), role));
                }
            }
        }
    }

    /** Nobody is given what they could not have made. */
    private void requireMayCreate(Securable object, String role) {
        Rights rights = access.rights();
        Relation relation = object.relation();
        if (access.user().isSuperuser()) {
            return;
        }
        if (relation == null) {
            access.user().require(rights.onDatabase(), Privilege.CREATE);
        } else if (relation.origin() == Relation.Origin.LAKE) {
            rights.of(role).require(rights.on(access.schema(relation.schema())), Privilege.CREATE);
        }
    }

    private void pass(Securable object, String role) {
        access.keep(object, object.access().passing(object.owner(), role));
    }

    private List<String> actedFor(List<Who> written, String action) {
        access.lockRoles(LockMode.ACCESS_SHARE);
        // A user that the configuration no longer has can still own things.
        List<String> names = written.stream()
                .map(each -> access.user().isSuperuser() && isNamedAnywhere(each.name())
                        ? each.name()
                        : access.existing(each))
                .toList();
        if (!access.user().isSuperuser() && !access.user().inherited().containsAll(names)) {
            throw SqlState.INSUFFICIENT_PRIVILEGE.error("permission denied to %s objects", action);
        }
        if (names.stream().anyMatch(Roles::isBuiltIn) && action.equals("drop")) {
            throw SqlState.DEPENDENT_OBJECTS_STILL_EXIST.error("cannot drop objects owned by a built-in role");
        }
        return names;
    }

    private boolean isNamedAnywhere(String role) {
        return !role.isEmpty()
                && access.rights()
                        .all()
                        .anyMatch(object -> object.access().roles().anyMatch(role::equals));
    }

    void reassign(AccessStatement.Reassign reassign) {
        List<String> from = actedFor(reassign.roles(), "reassign");
        String to = actedFor(List.of(reassign.to()), "reassign").getFirst();
        access.rights().all().filter(object -> from.contains(object.owner())).forEach(object -> {
            requireMayCreate(object, to);
            pass(object, to);
        });
    }

    void drop(AccessStatement.DropOwned drop) {
        List<String> roles = actedFor(drop.roles(), "drop");
        DdlContext ddl = access.ddl();
        List<Securable> owned = access.rights()
                .all()
                .filter(object -> roles.contains(object.owner()))
                .toList();
        List<Relation> relations = owned.stream()
                .flatMap(object -> Stream.ofNullable(object.relation()))
                .filter(relation -> relation.origin().isWritable()
                        && !(relation.kind() == Relation.Kind.SEQUENCE
                                && Sequences.definition(relation).owner() != null))
                .toList();
        relations.forEach(relation -> ddl.locks().relation(relation, LockMode.ACCESS_EXCLUSIVE));
        Drops.drop(ddl, relations, drop.cascade());
        owned.stream()
                .filter(object -> object.kind() == ObjectKind.SCHEMA)
                .forEach(schema -> ddl.thenDefine(
                        "DROP SCHEMA $1$2", Sql.name(schema.name()), Sql.of(drop.cascade() ? " CASCADE" : "")));
        for (String role : roles) {
            ddl.then(next -> new Owners(new AccessContext(next)).revokeAll(role));
        }
    }

    /** As in PostgreSQL, a grant goes only if the user could revoke it. */
    private void revokeAll(String role) {
        access.rights()
                .all()
                .filter(object -> object.access().roles().anyMatch(role::equals))
                .forEach(object -> {
                    Access changed = object.access();
                    if (access.user().owns(object) && !role.equals(object.owner())) {
                        changed = changed.changingGrants(acl -> without(role, object.owner(), acl));
                        RowSecurity rows = changed.rows()
                                .changing(policy -> policy.withRoles(policy.roles().stream()
                                        .filter(each -> !each.equals(role))
                                        .toList()));
                        changed = changed.withRows(rows.with(rows.policies().stream()
                                .filter(policy -> !policy.roles().isEmpty())
                                .toList()));
                    }
                    List<Access.DefaultGrants> defaults = changed.defaults().stream()
                            .filter(each -> !each.role().equals(role))
                            .map(each -> new Access.DefaultGrants(
                                    each.role(), each.kind(), without(role, each.role(), each.grants())))
                            .filter(each -> !each.grants()
                                    .equals(
                                            object.kind() == ObjectKind.SCHEMA
                                                    ? Acl.EMPTY
                                                    : each.kind().initial(each.role())))
                            .toList();
                    access.keep(object, changed.withDefaults(defaults));
                });
    }

    private Acl without(String role, String owner, Acl before) {
        Acl acl = before;
        for (Acl.Item item : before.items()) {
            if (item.grantee().equals(role)) {
                acl = Grants.revoked(access.roles(), owner, acl, role, item.grantor(), item.privileges(), false, true);
            }
        }
        return acl;
    }
}
