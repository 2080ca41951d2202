package io.lakegate.worker.transaction;

import static java.util.Objects.requireNonNull;

import io.lakegate.worker.access.Permissions;
import io.lakegate.worker.catalog.SessionCatalog;
import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.functions.JavaFunctions;
import io.lakegate.worker.history.SnapshotPin;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Login;
import io.lakegate.worker.sql.schema.SystemSources;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A session's DuckDB connection, with the view of the catalog that goes with it.
 *
 * <p>DuckDB streams one result for each connection, while a client may leave many portals open. So whoever wants the
 * connection {@link #claim}s it, which moves the rest of the streaming result into a spool, and applies the
 * session's settings.
 */
public final class SessionConnection implements AutoCloseable {

    private final Settings settings;

    private final Lake lake;
    private final SharedCatalog sharedCatalog;
    private final Snapshots snapshots;
    private final AppliedSettings applied;
    private final JavaFunctions functions;
    private final Supplier<Login> login;
    private volatile SessionCatalog catalog;
    private volatile Connection connection;
    private volatile @Nullable Connection aside;
    private @Nullable ResultRows streaming;
    private @Nullable Environment environment;

    private Consumer<SystemSources> listings = _ -> {};
    private Consumer<String> observer = _ -> {};
    private boolean ranDdl;
    private boolean privateState;

    public SessionConnection(
            Lake lake,
            SharedCatalog sharedCatalog,
            Snapshots snapshots,
            LakeSchemas schemas,
            JavaFunctions functions,
            Permissions permissions) {
        this.lake = lake;
        this.sharedCatalog = sharedCatalog;
        this.snapshots = snapshots;
        this.functions = functions;
        login = permissions.login();
        settings = permissions.settings();
        applied = new AppliedSettings(settings, schemas);
        settings.findSnapshotsWith(point -> Long.toString(snapshots.resolve(point, settings.style())));
        connection = lake.database().connect();
        catalog = new SessionCatalog(sharedCatalog, connection, settings, login, this::searchedSchemas);
    }

    public SessionCatalog catalog() {
        return catalog;
    }

    public Settings settings() {
        return settings;
    }

    /** The snapshot that lakegate.snapshot makes the session read, or empty if it reads the present. */
    public OptionalLong snapshot() {
        String id = settings.get(Settings.SNAPSHOT);
        return id.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(id));
    }

    /** Empty unless lakegate.snapshot is set. It serves one statement, on a connection that has been claimed. */
    public Optional<SnapshotPin> pin() {
        OptionalLong pinned = snapshot();
        return pinned.isEmpty()
                ? Optional.empty()
                : Optional.of(new SnapshotPin(snapshots, pinned.getAsLong(), connection, ranDdl, searchedSchemas()));
    }

    /** The snapshot that DuckDB's open transaction reads. */
    long transactionSnapshot() {
        return lake.snapshotOf(claim());
    }

    public String user() {
        return settings.sessionUser();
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
        return applied.generation();
    }

    /** Lets Java functions that this connection runs see the session. */
    public void serve(Environment session) {
        environment = session;
        functions.attach(connection, session);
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

    /** Whether the session may have temporary objects. */
    public boolean ranDdl() {
        return ranDdl;
    }

    void noteDdl() {
        ranDdl = true;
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
        if (applied.lacksRest()) {
            catalog.atLook(() -> applied.applyRest(connection, user()));
        }
        return connection;
    }

    /** Without the search path, for which DuckDB asks the catalog. A pool's test of a connection needs no more. */
    public Connection claimForConstants() {
        spoolRows();
        applied.applyForConstants(connection);
        return connection;
    }

    /** Does work outside the session's transaction, where an interrupt still reaches it. */
    public <T> T aside(Function<Connection, T> work) {
        try (Connection other = lake.database().connect()) {
            aside = other;
            connection.checkInterrupt();
            return work.apply(other);
        } finally {
            aside = null;
        }
    }

    /** The same for work whose Java functions must see the session. */
    public <T> T asideWithFunctions(Function<Connection, T> work) {
        return aside(other -> {
            functions.attach(other, requireNonNull(environment));
            try {
                return work.apply(other);
            } finally {
                functions.detach(other);
            }
        });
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
        applied.schemasChanged();
    }

    /** Starts over, without the temporary objects and variables of the connection so far. */
    public void reconnect() {
        Connection fresh = lake.database().connect();
        close();
        connection = fresh;
        catalog = new SessionCatalog(sharedCatalog, connection, settings, login, this::searchedSchemas);
        listWith(listings);
        afterEach(observer);
        serve(requireNonNull(environment));
        applied.forget();
        privateState = false;
    }

    @Override
    public void close() {
        functions.detach(connection);
        catalog.close();
        connection.close();
    }
}
