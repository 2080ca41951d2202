package io.lakegate.worker.catalog.system;

import static io.lakegate.worker.sql.schema.SystemSources.Lifetime.STATEMENT;

import io.lakegate.worker.lock.LockStatus;
import io.lakegate.worker.lock.LockTag;
import io.lakegate.worker.lock.Locks;
import io.lakegate.worker.settings.Setting;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Roles;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.schema.SystemSources;
import java.util.Set;

/** The system relations that tell of the session: its database, its settings and its lake's locks. */
final class SessionRows {
    private static final int UTF8 = 6;
    private static final Set<String> UNLISTED =
            Set.of("is_superuser", "session_authorization", "role", "ssl_renegotiation_limit", "default_with_oids");

    private SessionRows() {}

    static void addTo(SystemSources sources, Settings settings, Locks locks) {
        RowList.source(sources, "pg_locks", STATEMENT, (_, out) -> locks(locks, out));
        RowList.source(sources, "pg_database", STATEMENT, SessionRows::database);
        RowList.source(sources, "pg_settings", STATEMENT, (_, out) -> {
            Setting.all().stream()
                    .filter(setting -> !UNLISTED.contains(setting.name()))
                    .forEach(setting -> setting(settings, setting, out));
        });
    }

    private static void locks(Locks locks, RowList out) {
        for (LockStatus.Line line : locks.status(true).lines()) {
            LockTag tag = line.tag();
            out.add("locktype database relation", tag.type(), Oids.DATABASE, tag.relation())
                    .and("classid objid objsubid", tag.classId(), tag.objectId(), tag.subId())
                    .and("virtualtransaction pid", line.pid() + "/0", line.pid() == 0 ? null : line.pid())
                    .and(
                            "mode granted fastpath waitstart",
                            tag.mode(),
                            line.waitStart() == null,
                            false,
                            line.waitStart());
        }
    }

    private static void database(Catalog catalog, RowList out) {
        Securable database = catalog.rights().onDatabase();
        out.add("oid datname datdba", Oids.DATABASE, catalog.database(), Roles.oid(database.owner()))
                .and("datacl", AccessRows.items(database.access().grants()))
                .and("encoding datlocprovider datcollate datctype", UTF8, "c", "C", "C.UTF-8")
                .and("datallowconn datconnlimit dattablespace", true, -1, Oids.DEFAULT_TABLESPACE);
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
