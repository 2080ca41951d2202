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
        RowList.source(sources, "pg_locks", STATEMENT, (_, out) -> locks(locks, out));
        RowList.source(sources, "pg_database", STATEMENT, SessionRows::database);
        RowList.source(sources, "pg_roles", STATEMENT, SessionRows::roles);
        RowList.source(sources, "pg_user", STATEMENT, SessionRows::user);
        RowList.source(sources, "pg_settings", STATEMENT, (_, out) -> {
            Setting.all().stream()
                    .filter(setting -> !UNLISTED.contains(setting.name()))
                    .forEach(setting -> setting(settings, setting, out));
        });
    }

    private static void locks(AdvisoryLocks locks, RowList out) {
        locks.claims().forEach(claim -> {
            long key = claim.lock().key();
            out.add("locktype database", "advisory", Oids.DATABASE)
                    .and("objsubid", claim.lock().pair() ? 2 : 1)
                    .and("classid objid", key >>> Integer.SIZE, Integer.toUnsignedLong((int) key))
                    .and("virtualtransaction pid", claim.pid() + "/0", claim.pid())
                    .and("mode granted fastpath", claim.lock().mode(), claim.granted(), false);
        });
    }

    private static void database(Catalog catalog, RowList out) {
        out.add("oid datname datdba", Oids.DATABASE, catalog.database(), Oids.USER)
                .and("encoding datlocprovider datcollate datctype", UTF8, "c", "C", "C.UTF-8")
                .and("datallowconn datconnlimit dattablespace", true, -1, Oids.DEFAULT_TABLESPACE);
    }

    private static void user(Catalog catalog, RowList out) {
        out.add("usename usesysid passwd", catalog.user(), Oids.USER, "********")
                .and("usecreatedb usesuper userepl usebypassrls", false, false, false, false);
    }

    private static void roles(Catalog catalog, RowList out) {
        for (long oid : List.of(Oids.BOOTSTRAP_ROLE, Oids.DATABASE_OWNER, Oids.USER)) {
            out.add("oid rolname rolinherit", oid, catalog.roleName(oid).orElseThrow(), true)
                    .and("rolcanlogin rolconnlimit rolpassword", oid == Oids.USER, -1, "********")
                    .and("rolsuper rolcreaterole rolcreatedb", false, false, false)
                    .and("rolreplication rolbypassrls", false, false);
        }
    }

    private static void setting(Settings settings, Setting setting, RowList out) {
        String value = settings.get(setting.name());
        String reset = settings.atLogin(setting);
        String source = reset.equals(setting.initial()) ? "default" : "client";
        out.add("name setting context vartype", setting.name(), value, setting.context(), setting.type())
                .and("unit", setting.unit().isEmpty() ? null : setting.unit())
                .and("min_val", setting.minimum().isEmpty() ? null : setting.minimum())
                .and("max_val", setting.maximum().isEmpty() ? null : setting.maximum())
                .and("enumvals", setting.choices().isEmpty() ? null : setting.choices())
                .and("source pending_restart", value.equals(reset) ? source : "session", false)
                .and("boot_val reset_val", setting.initial(), reset);
    }
}
