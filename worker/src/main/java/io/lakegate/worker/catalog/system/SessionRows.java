package io.lakegate.worker.catalog.system;

import static io.lakegate.worker.sql.schema.SystemSources.Lifetime.STATEMENT;

import io.lakegate.worker.lock.AdvisoryLocks;
import io.lakegate.worker.settings.Setting;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.SystemSources;
import java.util.List;
import java.util.Set;

/** The system relations that tell of the session: its database, its user, its settings and its worker's locks. */
final class SessionRows {
    private static final int UTF8 = 6;
    private static final Set<String> UNLISTED =
            Set.of("is_superuser", "session_authorization", "role", "ssl_renegotiation_limit", "default_with_oids");

    private SessionRows() {}

    static void addTo(SystemSources sources, Settings settings, AdvisoryLocks locks) {
        RowList.source(
                sources,
                "pg_locks",
                "locktype database classid objid objsubid virtualtransaction pid mode granted fastpath",
                STATEMENT,
                (_, out) -> locks.claims()
                        .forEach(claim -> out.add(
                                "advisory",
                                Oids.DATABASE,
                                claim.lock().key() >>> Integer.SIZE,
                                Integer.toUnsignedLong((int) claim.lock().key()),
                                claim.lock().pair() ? 2 : 1,
                                claim.pid() + "/0",
                                claim.pid(),
                                claim.lock().mode(),
                                claim.granted(),
                                false)));
        RowList.source(
                sources,
                "pg_database",
                "oid datname datdba encoding datlocprovider datallowconn datconnlimit dattablespace datcollate datctype",
                STATEMENT,
                (catalog, out) -> out.add(
                        Oids.DATABASE,
                        catalog.database(),
                        Oids.USER,
                        UTF8,
                        "c",
                        true,
                        -1,
                        Oids.DEFAULT_TABLESPACE,
                        "C",
                        "C.UTF-8"));
        RowList.source(
                sources,
                "pg_roles",
                "oid rolname rolsuper rolinherit rolcreaterole rolcreatedb rolcanlogin rolreplication rolconnlimit"
                        + " rolpassword rolbypassrls",
                STATEMENT,
                SessionRows::roles);
        RowList.source(
                sources,
                "pg_user",
                "usename usesysid usecreatedb usesuper userepl usebypassrls passwd",
                STATEMENT,
                (catalog, out) -> out.add(catalog.user(), Oids.USER, false, false, false, false, "********"));
        RowList.source(
                sources,
                "pg_settings",
                "name setting unit context vartype source min_val max_val enumvals boot_val reset_val pending_restart",
                STATEMENT,
                (_, out) -> Setting.all().stream()
                        .filter(setting -> !UNLISTED.contains(setting.name()))
                        .forEach(setting -> setting(settings, setting, out)));
    }

    private static void roles(Catalog catalog, RowList out) {
        for (long oid : List.of(Oids.BOOTSTRAP_ROLE, Oids.DATABASE_OWNER, Oids.USER)) {
            String name = catalog.roleName(oid).orElseThrow();
            out.add(oid, name, false, true, false, false, oid == Oids.USER, false, -1, "********", false);
        }
    }

    private static void setting(Settings settings, Setting setting, RowList out) {
        String value = settings.get(setting.name());
        String reset = settings.atLogin(setting);
        String source = reset.equals(setting.initial()) ? "default" : "client";
        out.add(
                setting.name(),
                value,
                setting.unit().isEmpty() ? null : setting.unit(),
                setting.context(),
                setting.type(),
                value.equals(reset) ? source : "session",
                setting.minimum().isEmpty() ? null : setting.minimum(),
                setting.maximum().isEmpty() ? null : setting.maximum(),
                setting.choices().isEmpty() ? null : setting.choices(),
                setting.initial(),
                reset,
                false);
    }
}
