package io.lakegate.worker.transaction;

import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.remedy.DeepJson;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.fragment.Sql;
import org.jspecify.annotations.Nullable;

/** Keeps a DuckDB connection in step with a session's settings, and sends only those that have changed. */
final class AppliedSettings {
    private final Settings settings;
    private final LakeSchemas schemas;
    private @Nullable ValueStyle style;
    private String dialect = "";
    private String zone = "UTC";
    private String snapshot = "";
    private boolean isConfigured;

    /** Null until the connection has been made ready for more than constants. */
    private @Nullable String path;

    private boolean pathComplete;
    private boolean schemasChanged;
    private int generation;

    AppliedSettings(Settings settings, LakeSchemas schemas) {
        this.settings = settings;
        this.schemas = schemas;
    }

    /** All but the search path, for which DuckDB asks the catalog. */
    void applyForConstants(Connection connection) {
        if (!isConfigured) {
            // Not for the whole database: with NULLS FIRST, ORDER BY ... LIMIT finds no rows in a PostgreSQL catalog,
            // and that is how DuckLake's own connections look for the snapshot of a timestamp.
            connection.execute("SET errors_as_json = true; SET SESSION default_null_order = 'postgres'");
            isConfigured = true;
        }
        if (!zone.equals(settings.get("TimeZone"))) {
            connection.execute("SET TimeZone = $1", Sql.literal(settings.zone().engineName()));
            zone = settings.get("TimeZone");
            generation++;
        }
        if (!snapshot.equals(settings.get(Settings.SNAPSHOT))
                || !settings.style().equals(style)
                || !dialect.equals(settings.get(Settings.DIALECT))) {
            snapshot = settings.get(Settings.SNAPSHOT);
            style = settings.style();
            dialect = settings.get(Settings.DIALECT);
            generation++;
        }
    }

    boolean lacksRest() {
        return schemasChanged || !pathComplete || !settings.get("search_path").equals(path);
    }

    void applyRest(Connection connection, String user) {
        if (path == null) {
            connection.execute("SET enable_progress_bar_print = false; SET enable_progress_bar = true");
            connection.executeUnobserved(DeepJson.MACROS);
            path = "";
            pathComplete = false;
        }
        pathComplete = schemas.apply(connection, settings.searchPath(), user, schemasChanged);
        path = settings.get("search_path");
        schemasChanged = false;
        generation++;
    }

    int generation() {
        return generation;
    }

    void schemasChanged() {
        schemasChanged = true;
    }

    /** For a new connection, which has none of them. */
    void forget() {
        isConfigured = false;
        zone = "UTC";
        path = null;
    }
}
