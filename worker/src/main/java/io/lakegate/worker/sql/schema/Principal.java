package io.lakegate.worker.sql.schema;

import io.lakegate.config.Role;
import io.lakegate.worker.sql.declared.Acl;
import io.lakegate.worker.sql.declared.ObjectKind;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.declared.RoleDefinition;
import io.lakegate.worker.sql.declared.RowSecurity;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** What one role may do: by its role in the tenant, by ownership and by grants. */
public final class Principal {
    private static final Set<Privilege> READING =
            Set.of(Privilege.SELECT, Privilege.EXECUTE, Privilege.CONNECT, Privilege.TEMPORARY);
    private static final Set<Privilege> WRITING = Set.of(Privilege.INSERT, Privilege.UPDATE, Privilege.DELETE);

    private final Rights rights;
    private final String name;
    private final Role level;
    private final Lazy<Set<String>> inherited;
    private final Lazy<Boolean> restricted;

    Principal(Rights rights, String name) {
        this.rights = rights;
        this.name = name;
        level = rights.roles().levelOf(name);
        inherited = new Lazy<>(() -> rights.roles().inherited(name));
        restricted = new Lazy<>(() -> rights.rowSecured().anyMatch(table -> obeysPolicies(rights.on(table))));
    }

    public String name() {
        return name;
    }

    public Role level() {
        return level;
    }

    public boolean isSuperuser() {
        return level == Role.OWNER;
    }

    /** Whether it is a member, or the policies of any table apply to it. Then it may run only what is wholly analysed. */
    public boolean isRestricted() {
        return level == Role.MEMBER || (!isSuperuser() && restricted.get());
    }

    /** Itself, and the roles whose privileges it has. */
    public Set<String> inherited() {
        return inherited.get();
    }

    public boolean has(RoleDefinition.Flag flag) {
        return isSuperuser()
                || rights.roles().find(name).filter(role -> role.has(flag)).isPresent();
    }

    public boolean owns(Securable object) {
        return isSuperuser() || inherited().contains(object.owner());
    }

    /** Whether it may change the object's definition, or drop it. */
    public boolean mayAlter(Securable object) {
        return level.includes(Role.WRITE) || owns(object);
    }

    /** Whether its role in the tenant gives it the privilege, so that no REVOKE can take that away. */
    public boolean hasByLevel(ObjectKind kind, Privilege privilege) {
        return level.includes(Role.WRITE)
                || (level == Role.READ
                        && (READING.contains(privilege)
                                || (privilege == Privilege.USAGE && kind != ObjectKind.SEQUENCE)));
    }

    public boolean has(Securable object, Privilege privilege) {
        if (hasByLevel(object.kind(), privilege) || object.grants().gives(inherited(), privilege)) {
            return true;
        }
        boolean usesSchema = object.kind() == ObjectKind.SCHEMA && privilege == Privilege.USAGE;
        return (inherited().contains(Roles.READ_ALL) && (usesSchema || privilege == Privilege.SELECT))
                || (inherited().contains(Roles.WRITE_ALL) && (usesSchema || WRITING.contains(privilege)));
    }

    public boolean has(Securable relation, Privilege privilege, String column) {
        return has(relation, privilege) || relation.access().column(column).gives(inherited(), privilege);
    }

    public boolean hasOnAnyColumn(Securable relation, Privilege privilege) {
        return has(relation, privilege)
                || relation.access().columns().values().stream().anyMatch(acl -> acl.gives(inherited(), privilege));
    }

    /** What it may pass on. */
    public Set<Privilege> grantOptions(Securable object) {
        return owns(object) ? object.kind().privileges() : object.grants().options(inherited());
    }

    public void require(Securable object, Privilege privilege) {
        if (!has(object, privilege)) {
            throw object.denied();
        }
    }

    public void requireOwner(Securable object) {
        if (!owns(object)) {
            throw object.notOwned();
        }
    }

    public boolean obeysPolicies(Securable table) {
        RowSecurity rows = table.access().rows();
        return rows.enabled() && !has(RoleDefinition.Flag.BYPASSRLS) && (rows.forced() || !owns(table));
    }

    /** Those of the table's policies that are for it and for this command. */
    public List<RowSecurity.Policy> policies(Securable table, Privilege command) {
        return table.access().rows().policies().stream()
                .filter(policy -> policy.command() == null || policy.command() == command)
                .filter(policy ->
                        policy.roles().contains(Acl.PUBLIC) || !Collections.disjoint(policy.roles(), inherited()))
                .sorted(Comparator.comparing(RowSecurity.Policy::name))
                .toList();
    }
}
