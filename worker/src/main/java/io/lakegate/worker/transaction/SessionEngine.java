package io.lakegate.worker.transaction;

import static java.util.Objects.requireNonNull;

import io.lakegate.config.Role;
import io.lakegate.config.SqlText;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.link.SessionEvent.Progress;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.catalog.SessionCatalog;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.remedy.DeepJson;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.SystemSources;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A session's DuckDB connection, kept in step with its settings.
 *
 * <p>DuckDB streams one result for each connection, while a client may leave many portals open. So whoever wants the
 * connection {@link #claim}s it, which first moves the rest of the streaming result into a spool.
 */
public final class SessionEngine implements AutoCloseable {
    private final SharedLake shared;
    private final Settings settings;
    private final Queue<SqlException> warnings = new ConcurrentLinkedQueue<>();
    private final int pid;
    private final Role role;
    private volatile SessionCatalog catalog;
    private volatile Connection connection;
    private volatile @Nullable Connection aside;
    private @Nullable ResultRows streaming;
    private @Nullable Environment environment;
    private @Nullable ValueStyle style;
    private Consumer<SystemSources> listings = _ -> {};
    private Consumer<String> observer = _ -> {};
    private Consumer<Progress> progress = _ -> {};
    private boolean privateState;
    private String dialect = "";
    private boolean configured;
    private boolean showsProgress;
    private String zone = "UTC";
    private String snapshot = "";
    private @Nullable String path;
    private boolean pathComplete;
    private boolean schemasChanged;
    private int generation;

    public SessionEngine(SharedLake shared, Settings settings, int pid, Role role) {
        this.role = role;
        this.pid = pid;
        this.shared = shared;
        this.settings = settings;
        settings.findSnapshotsWith(point -> Long.toString(shared.snapshots().resolve(point, settings.style())));
        connection = shared.lake().database().connect();
        catalog = new SessionCatalog(shared.catalog(), connection, settings, role, this::searchedSchemas);
    }

    public SessionCatalog catalog() {
        return catalog;
    }

    public SharedLake shared() {
        return shared;
    }

    public int pid() {
        return pid;
    }

    public Settings settings() {
        return settings;
    }

    /** The snapshot that lakegate.snapshot makes the session read, or empty if it reads the present. */
    public OptionalLong snapshot() {
        String id = settings.get(Settings.SNAPSHOT);
        return id.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(id));
    }

    String user() {
        return settings.get("session_authorization");
    }

    /** The schemas in which a name is looked for, whether or not they exist today. */
    public List<String> searchedSchemas() {
        return LakeSchemas.searched(settings.searchPath(), user());
    }

    /** For interrupts, and for statements that depend on no setting once no result is streaming. */
    public Connection connection() {
        return connection;
    }

    /** Changes when a setting has changed that statements were bound under. */
    public int generation() {
        return generation;
    }

    /** Lets Java functions that this connection runs see the session. */
    void serve(Environment session) {
        environment = session;
        shared.functions().attach(connection, session);
    }

    /** Frees the connection of the result that is streaming, if any. */
    public void spoolRows() {
        if (streaming != null) {
            streaming.spoolRest();
        }
    }

    /** Adds system relations that only the session knows the rows of. */
    public void listWith(Consumer<SystemSources> sources) {
        listings = sources;
        catalog.listWith(sources);
    }

    public void announceTo(Consumer<Progress> gateway) {
        progress = gateway;
    }

    /** For the session's own thread. */
    public void announce(Progress event) {
        progress.accept(event);
    }

    /** Any thread may call it. */
    public void warn(SqlException warning) {
        warnings.add(warning);
    }

    public void takeWarnings(Consumer<SqlException> client) {
        while (!warnings.isEmpty()) {
            client.accept(warnings.remove());
        }
    }

    public boolean hasTemporaryObjects() {
        return catalog.hasTemporaryObjects();
    }

    /** Whether DuckDB's connection may hold something that the session does not keep track of. */
    public boolean hasPrivateState() {
        return privateState;
    }

    public void notePrivateState() {
        privateState = true;
    }

    /** The observer is given the text of each statement that has run on the session's connection. */
    void afterEach(Consumer<String> statements) {
        observer = statements;
        connection.afterEach(statements);
    }

    public Connection claim() {
        claimForConstants();
        if (!showsProgress) {
            connection.execute("SET enable_progress_bar_print = false; SET enable_progress_bar = true");
            connection.executeUnobserved(DeepJson.MACROS);
            showsProgress = true;
        }
        if (schemasChanged || !pathComplete || !settings.get("search_path").equals(path)) {
            pathComplete = shared.schemas().apply(connection, settings.searchPath(), user(), schemasChanged);
            path = settings.get("search_path");
            schemasChanged = false;
            generation++;
        }
        return connection;
    }

    /** Without the search path, for which DuckDB asks the catalog. A pool's test of a connection needs no more. */
    public Connection claimForConstants() {
        spoolRows();
        if (!configured) {
            // Not for the whole database: with NULLS FIRST, ORDER BY ... LIMIT finds no rows in a PostgreSQL catalog,
            // and that is how DuckLake's own connections look for the snapshot of a timestamp.
            connection.execute("SET errors_as_json = true; SET SESSION default_null_order = 'postgres'");
            configured = true;
        }
        if (!zone.equals(settings.get("TimeZone"))) {
            connection.execute(
                    "SET TimeZone = " + SqlText.literal(settings.zone().engineName()));
            zone = settings.get("TimeZone");
            generation++;
        }
        if (!snapshot.equals(settings.get(Settings.SNAPSHOT))) {
            snapshot = settings.get(Settings.SNAPSHOT);
            generation++;
        }
        if (!settings.style().equals(style) || !dialect.equals(settings.get(Settings.DIALECT))) {
            style = settings.style();
            dialect = settings.get(Settings.DIALECT);
            generation++;
        }
        return connection;
    }

    /** Does work outside the session's transaction, where an interrupt still reaches it. */
    public <T> T aside(Function<Connection, T> work) {
        try (Connection other = shared.lake().database().connect()) {
            aside = other;
            connection.checkInterrupt();
            return work.apply(other);
        } finally {
            aside = null;
        }
    }

    /** Any thread may call it. */
    public void interrupt() {
        connection.interrupt();
        Optional.ofNullable(aside).ifPresent(Connection::interrupt);
    }

    public void streaming(@Nullable ResultRows rows) {
        streaming = rows;
    }

    void schemasChanged() {
        schemasChanged = true;
    }

    /** Starts over, without the temporary objects and variables of the connection so far. */
    public void reconnect() {
        Connection old = connection;
        connection = shared.lake().database().connect();
        shared.functions().detach(old);
        catalog.close();
        catalog = new SessionCatalog(shared.catalog(), connection, settings, role, this::searchedSchemas);
        listWith(listings);
        afterEach(observer);
        old.close();
        serve(requireNonNull(environment));
        configured = false;
        showsProgress = false;
        privateState = false;
        zone = "UTC";
        path = null;
    }

    @Override
    public void close() {
        shared.functions().detach(connection);
        catalog.close();
        connection.close();
    }
}
