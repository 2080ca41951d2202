package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Access.ViewOption;
import io.lakegate.worker.sql.declared.Acl;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.declared.RowSecurity;
import io.lakegate.worker.sql.declared.RowSecurity.Policy;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.schema.UpdatableView;
import io.lakegate.worker.sql.syntax.AccessStatement;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Definition.Action;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A table's policies and row security, and a view's options. Only an owner changes them. */
record PolicyDefinitions(AccessContext access) {
    private DdlContext ddl() {
        return access.ddl();
    }

    private Securable owned(Relation relation, String kind) {
        Securable object = access.rights().on(DdlContext.requireKind(relation, kind));
        access.user().requireOwner(object);
        return object;
    }

    private Securable table(Definition.Name name) {
        Securable table = owned(ddl().named(name), "table");
        ddl().existing(name, LockMode.ACCESS_EXCLUSIVE);
        return table;
    }

    /** Any writer could take the policies off a table that has no owner, so it gets one. */
    private void keep(Securable table, RowSecurity rows) {
        Access before = table.access();
        boolean adopts =
                before.owner() == null && table.owner().equals(Access.DATABASE_OWNER) && !rows.equals(before.rows());
        access.keep(table, (adopts ? before.passing(table.owner(), access.user().name()) : before).withRows(rows));
    }

    void set(Relation relation, Action.SetRowSecurity set) {
        Securable table = owned(relation, "table");
        RowSecurity rows = table.access().rows();
        keep(
                table,
                new RowSecurity(
                        set.forcing() ? rows.enabled() : set.on(),
                        set.forcing() ? set.on() : rows.forced(),
                        rows.policies()));
    }

    void set(Relation view, Action.SetViewOptions set) {
        Securable object = owned(view, "view");
        access.keep(object, withOptions(object.access(), set.options()));
        requireWritableIfChecked(ddl(), ddl().qualify(view));
    }

    static Access withOptions(Access access, Map<ViewOption, Boolean> changes) {
        Set<ViewOption> options = new TreeSet<>(access.viewOptions());
        changes.forEach((option, on) -> {
            boolean _ = on ? options.add(option) : options.remove(option);
        });
        return access.withViewOptions(options);
    }

    static void requireWritableIfChecked(DdlContext ddl, QualifiedName name) {
        ddl.then(name, (next, view) -> {
            boolean isChecked = !Collections.disjoint(
                    view.access().viewOptions(), Set.of(ViewOption.LOCAL_CHECK, ViewOption.CASCADED_CHECK));
            if (isChecked && UpdatableView.of(view, next.catalog()).isEmpty()) {
                throw SqlState.FEATURE_NOT_SUPPORTED.error(
                        "WITH CHECK OPTION is supported only on automatically updatable views");
            }
        });
    }

    private static Optional<Policy> find(Securable table, String name) {
        return table.access().rows().policies().stream()
                .filter(policy -> policy.name().equals(name))
                .findFirst();
    }

    private static void requireFree(Securable table, String name) {
        if (find(table, name).isPresent()) {
            throw SqlState.DUPLICATE_OBJECT.error("policy \"%s\" for table \"%s\" already exists", name, table.name());
        }
    }

    private static String missing(String policy, String table) {
        return "policy \"%s\" for table \"%s\" does not exist".formatted(policy, table);
    }

    void create(AccessStatement.CreatePolicy create) {
        Securable table = table(create.table());
        requireFree(table, create.name());
        Policy blank = new Policy(
                Oids.anyDeclared(),
                create.name(),
                create.command(),
                create.permissive(),
                List.of(Acl.PUBLIC),
                null,
                null);
        Policy policy = changed(table, blank, create.name(), create.clauses());
        RowSecurity rows = table.access().rows();
        if (!policy.roles().isEmpty()) {
            keep(
                    table,
                    rows.with(Stream.concat(rows.policies().stream(), Stream.of(policy))
                            .toList()));
        }
    }

    void alter(AccessStatement.AlterPolicy alter) {
        Securable table = table(alter.table());
        Policy before = find(table, alter.name())
                .orElseThrow(() -> SqlState.UNDEFINED_OBJECT.error(missing(alter.name(), table.name())));
        if (!alter.newName().equals(alter.name())) {
            requireFree(table, alter.newName());
        }
        Policy after = changed(table, before, alter.newName(), alter.clauses());
        if (!after.roles().isEmpty()) {
            keep(table, table.access().rows().changing(policy -> policy.equals(before) ? after : policy));
        }
    }

    private Policy changed(Securable table, Policy policy, String name, AccessStatement.PolicyClauses clauses) {
        if (clauses.check() != null && (policy.command() == Privilege.SELECT || policy.command() == Privilege.DELETE)) {
            throw SqlState.SYNTAX_ERROR.error("WITH CHECK cannot be applied to SELECT or DELETE");
        }
        if (clauses.using() != null && policy.command() == Privilege.INSERT) {
            throw SqlState.SYNTAX_ERROR.error("only WITH CHECK expression allowed for INSERT");
        }
        List<String> roles = clauses.roles().isEmpty() ? policy.roles() : access.known(clauses.roles(), true);
        PolicyConditions conditions = new PolicyConditions(ddl(), Objects.requireNonNull(table.relation()));
        return policy.with(
                name,
                roles.contains(Acl.PUBLIC) ? List.of(Acl.PUBLIC) : roles,
                clauses.using() == null ? policy.using() : conditions.of(clauses.using()),
                clauses.check() == null ? policy.check() : conditions.of(clauses.check()));
    }

    void drop(AccessStatement.DropPolicy drop) {
        if (ddl().find(drop.table(), "relation", drop.ifExists()).isEmpty()) {
            return;
        }
        Securable table = table(drop.table());
        RowSecurity rows = table.access().rows();
        if (find(table, drop.name()).isEmpty()) {
            ddl().script().skip(drop.ifExists(), SqlState.UNDEFINED_OBJECT, missing(drop.name(), table.name()));
        }
        keep(
                table,
                rows.with(rows.policies().stream()
                        .filter(policy -> !policy.name().equals(drop.name()))
                        .toList()));
    }
}
