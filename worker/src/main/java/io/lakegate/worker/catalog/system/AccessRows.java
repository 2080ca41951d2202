package io.lakegate.worker.catalog.system;

import static io.lakegate.worker.catalog.system.RowList.DEPENDS;
import static io.lakegate.worker.sql.schema.SystemSources.Lifetime.GRANTS;

import io.lakegate.config.Role;
import io.lakegate.worker.catalog.SystemRelations;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Acl;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.declared.RowSecurity;
import io.lakegate.worker.sql.declared.RowSecurity.Policy;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Roles;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.schema.SystemSources;
import io.lakegate.worker.sql.syntax.Keywords;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the system tables say of owners, grants, default privileges and policies. */
final class AccessRows {
    private static final long PG_CLASS = SystemRelations.oid("pg_class");
    private static final long PG_POLICY = SystemRelations.oid("pg_policy");

    /** Spreads the OIDs of default privileges, which need only differ from each other. */
    private static final long DEFAULTS_STRIDE = 2_654_435_761L;

    private AccessRows() {}

    static void addTo(SystemSources sources) {
        policies(sources, "pg_policy", AccessRows::policy);
        policies(sources, "pg_depend", (table, policy, out) -> {
            out.add(DEPENDS, PG_POLICY, policy.oid(), 0, PG_CLASS, table.oid(), 0, "a");
        });
        RowList.source(sources, "pg_default_acl", GRANTS, (catalog, out) -> {
            defaults(0, catalog.rights().onDatabase(), out);
            catalog.namespaces()
                    .forEach(schema -> defaults(schema.oid(), catalog.rights().on(schema), out));
        });
    }

    static Object owner(Relation relation) {
        return relation.origin() == Relation.Origin.SYSTEM
                ? Oids.BOOTSTRAP_ROLE
                : new RowSet.Granted(rights -> Roles.oid(rights.on(relation).owner()));
    }

    /** A cell for something that the relation's record says today. */
    static RowSet.Granted cell(Relation relation, Function<Access, @Nullable Object> value) {
        return new RowSet.Granted(rights -> value.apply(rights.on(relation).access()));
    }

    static RowSet.Granted grants(Relation relation) {
        return cell(relation, access -> items(access.grants()));
    }

    static @Nullable List<String> items(@Nullable Acl grants) {
        return grants == null
                ? null
                : grants.items().stream().map(Acl.Item::text).toList();
    }

    static @Nullable List<String> viewOptions(Access access) {
        return access.viewOptions().isEmpty()
                ? null
                : access.viewOptions().stream().map(Access.ViewOption::text).toList();
    }

    /**
     * The hidden column lakegate_access of pg_class, by which information_schema decides what to list: "owner", "writer" for
     * a privilege other than SELECT, "reader", or NULL. All but members are shown what an owner is.
     */
    static RowSet.Live standing(Relation relation) {
        return new RowSet.Live(catalog -> {
            Principal asker = catalog.rights().current();
            if (asker.level() != Role.MEMBER) {
                return "owner";
            }
            Securable object = catalog.rights().on(relation);
            if (asker.owns(object)) {
                return "owner";
            }
            List<Privilege> held = object.kind().privileges().stream()
                    .filter(privilege -> asker.hasOnAnyColumn(object, privilege))
                    .toList();
            return held.isEmpty() ? null : held.equals(List.of(Privilege.SELECT)) ? "reader" : "writer";
        });
    }

    private interface PolicyRows {
        void add(Relation table, Policy policy, RowList out);
    }

    private static void policies(SystemSources sources, String relation, PolicyRows rows) {
        RowList.source(sources, relation, GRANTS, (catalog, out) -> {
            for (Relation table : RelationRows.own(catalog)) {
                catalog.rights().on(table).access().rows().policies().forEach(policy -> rows.add(table, policy, out));
            }
        });
    }

    private static void policy(Relation table, Policy policy, RowList out) {
        Privilege command = policy.command();
        out.add("oid polname polrelid polpermissive", policy.oid(), policy.name(), table.oid(), policy.permissive())
                .and("polcmd", command == null ? '*' : command.letter())
                .and("polroles", policy.roles().stream().map(Roles::oid).toList())
                .and("polqual polwithcheck", text(policy.using()), text(policy.check()));
    }

    private static @Nullable String text(RowSecurity.@Nullable Condition condition) {
        return condition == null ? null : condition.shown().text(false, Keywords::quoteIfNeeded);
    }

    private static void defaults(long schema, Securable holder, RowList out) {
        long number = 0;
        for (Access.DefaultGrants each : holder.access().defaults()) {
            String type = switch (each.kind()) {
                case TABLE -> "r";
                case SEQUENCE -> "S";
                case FUNCTION -> "f";
                case TYPE -> "T";
                case SCHEMA -> "n";
                case COLUMN, DATABASE ->
                    throw new IllegalStateException(
                            "default privileges for a " + each.kind().noun());
            };
            number++;
            out.add("oid defaclrole", (schema + number * DEFAULTS_STRIDE) % Integer.MAX_VALUE, Roles.oid(each.role()))
                    .and("defaclnamespace defaclobjtype defaclacl", schema, type, items(each.grants()));
        }
    }
}
