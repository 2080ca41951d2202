package io.lakegate.worker.catalog.system;

import static io.lakegate.worker.sql.schema.SystemSources.Lifetime.STATEMENT;

import io.lakegate.worker.sql.declared.RoleDefinition;
import io.lakegate.worker.sql.declared.RoleDefinition.Flag;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Roles;
import io.lakegate.worker.sql.schema.SystemSources;
import java.time.Instant;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The system relations that list roles. A worker never sees a password, so none can be shown. */
final class RoleRows {
    private static final String MASK = "********";

    /** @param principal tells what the configuration adds to the definition */
    private record Listed(long oid, RoleDefinition role, Principal principal) {
        @Nullable
        Instant validUntil() {
            return role.validUntil() == null ? null : role.expiry().orElse(Instant.MAX);
        }

        @Nullable
        List<String> settings() {
            return role.settings().isEmpty()
                    ? null
                    : role.settings().entrySet().stream()
                            .map(each -> each.getKey() + "=" + each.getValue())
                            .toList();
        }
    }

    private RoleRows() {}

    static void addTo(SystemSources sources) {
        source(sources, "pg_roles", (role, out) -> role(role, MASK, out));
        source(sources, "pg_authid", (role, out) -> role(role, null, out));
        source(sources, "pg_user", (role, out) -> user(role, MASK, out));
        source(sources, "pg_shadow", (role, out) -> user(role, null, out));
        source(sources, "pg_db_role_setting", (role, out) -> {
            if (role.settings() != null) {
                out.add("setrole setconfig", role.oid(), role.settings());
            }
        });
        RowList.source(
                sources,
                "pg_auth_members",
                STATEMENT,
                (catalog, out) -> members(catalog.rights().roles(), out));
    }

    private static void source(SystemSources sources, String relation, BiConsumer<Listed, RowList> rows) {
        RowList.source(sources, relation, STATEMENT, (catalog, out) -> {
            Rights rights = catalog.rights();
            rights.names().all().forEach((oid, name) -> {
                RoleDefinition role = rights.roles().find(name).orElseGet(() -> RoleDefinition.plain(name, ""));
                rows.accept(new Listed(oid, role, rights.of(name)), out);
            });
        });
    }

    private static void role(Listed listed, @Nullable String password, RowList out) {
        RoleDefinition role = listed.role();
        Principal principal = listed.principal();
        out.add("oid rolname rolsuper rolpassword", listed.oid(), role.name(), principal.isSuperuser(), password)
                .and("rolinherit rolcanlogin", role.has(Flag.INHERIT), role.has(Flag.LOGIN))
                .and("rolcreaterole rolbypassrls", principal.has(Flag.CREATEROLE), principal.has(Flag.BYPASSRLS))
                .and("rolcreatedb rolreplication rolconnlimit", false, false, role.connectionLimit())
                .and("rolvaliduntil rolconfig", listed.validUntil(), listed.settings());
    }

    private static void user(Listed listed, @Nullable String password, RowList out) {
        Principal principal = listed.principal();
        if (listed.role().has(Flag.LOGIN)) {
            out.add("usename usesysid passwd", principal.name(), listed.oid(), password)
                    .and("usesuper usebypassrls", principal.isSuperuser(), principal.has(Flag.BYPASSRLS))
                    .and(
                            "usecreatedb userepl valuntil useconfig",
                            false,
                            false,
                            listed.validUntil(),
                            listed.settings());
        }
    }

    private static void members(Roles roles, RowList out) {
        for (RoleDefinition member : roles.all()) {
            for (RoleDefinition.Membership each : roles.grantedTo(member.name())) {
                out.add("roleid member", Roles.oid(each.role()), Roles.oid(member.name()))
                        .and("grantor admin_option", Roles.oid(each.grantor()), each.admin());
            }
        }
    }
}
