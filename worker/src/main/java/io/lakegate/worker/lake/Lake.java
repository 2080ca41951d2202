package io.lakegate.worker.lake;

import io.lakegate.config.Installation;
import io.lakegate.protocol.link.LakePlan;
import io.lakegate.protocol.link.UpkeepPlan;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.DuckLakeHooks;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.engine.InlinedDeleteHook;
import io.lakegate.worker.engine.ProcessEnvironment;
import io.lakegate.worker.engine.RoundTripHooks;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.engine.SnapshotHooks;
import io.lakegate.worker.remedy.BucketHashes;
import io.lakegate.worker.remedy.CommitGuard;
import io.lakegate.worker.remedy.DeletionVectors;
import io.lakegate.worker.remedy.FileBounds;
import io.lakegate.worker.remedy.Optimizers;
import io.lakegate.worker.remedy.RoundedFilters;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Lazy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One tenant's DuckDB. It is opened, then attached, which also locks it; only then may sessions connect. */
public final class Lake implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Lake.class);

    /** It names what a connection may still SET behind the lock. DuckDB always allows search_path. */
    private static final String LOCK = """
            SET allowed_directories = [$1];
            SET enable_external_access = false;
            SET allowed_configs = ['TimeZone', 'current_transaction_invalidation_policy', 'default_null_order',
                'enable_progress_bar', 'enable_progress_bar_print', 'errors_as_json', 'integer_division',
                'ieee_floating_point_ops', 'max_temp_directory_size', 'memory_limit', 'streaming_buffer_size',
                'preserve_identifier_case'];
            SET lock_configuration = true""";

    private final LakePlan plan;
    private final Database database;
    private final Connection connection;
    private final SpoolDirectory spool;
    private final DurableCommits commits;
    private final Optional<CatalogServer> catalogServer;
    private final Lazy<Boolean> encrypted = new Lazy<>(() -> metadata().isOn("encrypted"));
    private final LakeHead head = new LakeHead(this);
    private final FileBounds fileBounds = new FileBounds();
    private final RoundedFilters roundedFilters = new RoundedFilters();
    private final Optional<SnapshotHooks> snapshotHooks = DuckLakeHooks.isSupported()
            ? Optional.of(new SnapshotHooks(Installation.extension("ducklake")))
            : Optional.empty();
    private @Nullable InlinedDeleteHook inlinedDeletes;
    private volatile Optional<DeltaCatalog> delta = Optional.empty();

    /** Whether two connections to the catalog may reach replicas that have got to different snapshots. */
    private volatile boolean mayLag = true;

    private Lake(LakePlan plan, Database database, Connection connection) {
        this.plan = plan;
        this.database = database;
        this.connection = connection;
        catalogServer = hasCatalogServer()
                ? Optional.of(new CatalogServer(
                        plan.setup().catalogUrl(), plan.upkeep().metadataSchema()))
                : Optional.empty();
        Path folder = Path.of(plan.scratchDirectory(), "spool");
        spool = new SpoolDirectory(folder, database, plan.limits().spill());
        BucketHashes.register(connection);
        if (hasCatalogServer() && DuckLakeHooks.isSupported()) {
            RoundTripHooks _ = new RoundTripHooks(
                    Installation.extension("ducklake"),
                    Installation.extension("postgres_scanner"),
                    () -> mayLag ? OptionalLong.empty() : head.justSeen());
        }
        CommitGuard guard = null;
        if (DuckLakeHooks.isSupported()) {
            guard = new CommitGuard(
                    plan,
                    database,
                    metadata().sql("{snapshot}"),
                    metadata().sql("{inlined_data_tables}"),
                    fileBounds,
                    roundedFilters);
        } else {
            LOG.warn("Only on Linux can Lakegate guard DuckLake's commits. Keep no data here that matters");
        }
        commits = new DurableCommits(database, plan.dataPath(), guard);
    }

    /** Starts DuckDB with the tenant's extensions and secrets. The extensions must be installed. */
    public static Lake open(LakePlan plan) throws IOException {
        Database database = Database.open(startupSettings(plan));
        Connection connection = database.connect();
        configure(plan, connection);
        Lake lake = new Lake(plan, database, connection);
        Files.createDirectories(lake.spool.path());
        return lake;
    }

    private static Map<String, String> startupSettings(LakePlan plan) {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("extension_directory", Installation.extensionDirectory().toString());
        settings.put("autoinstall_known_extensions", "false");
        settings.put("autoload_known_extensions", "false");
        settings.put("allow_community_extensions", "false");
        settings.put("temp_directory", Path.of(plan.scratchDirectory(), "spill").toString());
        settings.put("max_temp_directory_size", plan.limits().spill() + "B");
        settings.put("memory_limit", plan.limits().memory() + "B");
        settings.put("threads", Integer.toString(plan.limits().threads()));
        // For a hint, each missing table would have every schema read. DuckLake asks for one in each scan.
        settings.put("catalog_error_max_schemas", "0");
        settings.put("disabled_optimizers", String.join(",", Optimizers.FAULTY));
        return settings;
    }

    private static void configure(LakePlan plan, Connection connection) throws IOException {
        LakePlan.Setup setup = plan.setup();
        Path storedSecrets = Path.of(plan.scratchDirectory(), "secrets");
        Secrets.admitStored(connection, setup.storedSecrets(), storedSecrets);
        setup.extensions()
                .forEach(name -> connection.execute(
                        "LOAD $1", Sql.literal(Installation.extension(name).toString())));
        // Not earlier: DuckDB would take the Delta reader's proxy for every store, and show its password as a setting.
        for (String variable : setup.environment()) {
            int equals = variable.indexOf('=');
            ProcessEnvironment.set(variable.substring(0, equals), variable.substring(equals + 1));
        }
        // A wait between commit attempts has no cap and cannot be cancelled, so they are many, short and level.
        connection.execute("""
                SET GLOBAL TimeZone = 'UTC';
                SET GLOBAL ducklake_max_retry_count = 500;
                SET GLOBAL ducklake_retry_wait_ms = 20;
                SET GLOBAL ducklake_retry_backoff = 1.0""");
        Secrets.loadStored(connection, storedSecrets);
        Secrets.create(connection, setup.secrets());
        setup.settings().forEach(setting -> connection.execute(Sql.verbatim(setting)));
    }

    /** The specification version of the lake in a catalog file, or nothing if the file holds no lake. */
    public Optional<String> versionIn(String catalogFile) {
        Sql type = plan.hasCatalogFile() ? Sql.of("TYPE $1, ", Sql.word(plan.catalogType())) : Sql.empty();
        connection.execute("ATTACH $1 AS __inspected ($2READ_ONLY)", Sql.literal(catalogFile), type);
        try {
            Rows found = connection.query("SELECT table_name FROM duckdb_tables() WHERE database_name = '__inspected'"
                    + " AND schema_name = 'main' AND table_name = 'ducklake_metadata'");
            Sql version = Sql.of(
                    "SELECT coalesce(min(value), '') FROM __inspected.main.ducklake_metadata WHERE key = 'version'");
            return found.isEmpty()
                    ? Optional.empty()
                    : connection.query(version).text();
        } finally {
            connection.execute("DETACH __inspected");
        }
    }

    public void attach(String statement, boolean isNewLake) {
        catalogServer.ifPresent(CatalogServer::connectAhead);
        connection.execute(Sql.verbatim(statement));
        mayLag = !hasCatalogServer() || isReadOnly();
        if (isNewLake) {
            // If the hidden schema waited for its first use, the first two transactions to need it would conflict.
            connection.execute(
                    "BEGIN; CREATE SCHEMA IF NOT EXISTS $1.public; CREATE SCHEMA IF NOT EXISTS $1._lakegate; COMMIT",
                    Sql.name(alias()));
        }
        SchemaHistory.repair(connection, alias(), plan.upkeep().metadataSchema());
        new DeletionVectors(connection, alias()).ignoreStored();
        List<String> directories = new ArrayList<>(List.of(plan.dataPath(), spool.path() + "/"));
        directories.add(plan.copies().folder() + "/");
        if (plan.setup().extensions().contains("httpfs") && isEncrypted()) {
            // Attaching an encrypted copy would turn this on by itself, under files that have been spilled in the
            // clear.
            connection.execute("SET temp_file_encryption = true");
        }
        deltaPath().ifPresent(directories::add);
        files().forEach(place -> directories.add(place.path()));
        connection.execute(LOCK, Sql.list(directories, Sql::literal));
        delta = deltaPath().map(root -> new DeltaCatalog(database, root));
    }

    /**
     * Throws if only a new process can serve the lake again: a fatal error has invalidated DuckDB, or a failed write
     * has invalidated the catalog file. A catalog server is not asked, since a new worker would not bring it back.
     */
    public void checkHealth() {
        Sql fromFile = Sql.of(
                "SELECT 1 FROM $1.main.ducklake_metadata LIMIT 1",
                Sql.name(metadata().database()));
        try {
            connection.execute(plan.hasCatalogFile() ? fromFile : Sql.of("SELECT 1"));
        } catch (EngineException e) {
            // Sessions that use up the memory limit fail by themselves, and the rest can go on.
            e.rethrowUnless(ErrorKind.OUT_OF_MEMORY);
        }
    }

    /** Says which tables have a table of inlined deletes in the catalog, whether or not it can be read. */
    synchronized void noteInlinedDeletes(long snapshot, List<Long> tables) {
        if (DuckLakeHooks.isSupported()) {
            if (inlinedDeletes == null) {
                inlinedDeletes = new InlinedDeleteHook(Installation.extension("ducklake"));
            }
            inlinedDeletes.listed(snapshot, tables);
        }
    }

    public boolean admitsOneWriter() {
        return plan.catalogType().equals("sqlite");
    }

    /** Whether it is attached so, as a replica's is. */
    public boolean isReadOnly() {
        return metadata()
                .query(Sql.of(
                        "SELECT 1 FROM duckdb_databases() WHERE database_name = $1 AND readonly", Sql.literal(alias())))
                .exists();
    }

    public boolean hasCatalogServer() {
        return plan.catalogType().equals("postgres");
    }

    public Optional<CatalogServer> catalogServer() {
        return catalogServer;
    }

    /** Where DuckDB has attached the catalog, without the prefix of a file's type. */
    public Optional<String> catalogPath() {
        Sql query = Sql.of("SELECT path FROM duckdb_databases() WHERE database_name = $1", Sql.literal(alias()));
        return metadata().query(query).text().map(path -> path.replaceFirst("^(?:duckdb|sqlite):", ""));
    }

    public Metadata metadata() {
        return Metadata.of(database, alias(), plan.upkeep().metadataSchema());
    }

    public LakeHead head() {
        return head;
    }

    /** Whether DuckLake encrypts its files. */
    public boolean isEncrypted() {
        return encrypted.get();
    }

    public LakePlan.Copies copies() {
        return plan.copies();
    }

    public long memoryLimit() {
        return plan.limits().memory();
    }

    public Database database() {
        return database;
    }

    public UpkeepPlan upkeepPlan() {
        return plan.upkeep();
    }

    public String tenant() {
        return plan.tenant();
    }

    /** The name of the lake's catalog in DuckDB. */
    public String alias() {
        return plan.alias();
    }

    public String dataPath() {
        return plan.dataPath();
    }

    public Optional<String> deltaPath() {
        return Optional.ofNullable(plan.deltaPath());
    }

    public boolean sharesDelta() {
        return plan.sharesDelta();
    }

    /** The places whose files SQL may read. DuckDB's lock cannot tell reading from writing, so a session must. */
    public List<LakePlan.Place> files() {
        return plan.files();
    }

    public SpoolDirectory spoolDirectory() {
        return spool;
    }

    public RoundedFilters roundedFilters() {
        return roundedFilters;
    }

    public FileBounds fileBounds() {
        return fileBounds;
    }

    /** Empty on a system that does not support them. */
    public Optional<SnapshotHooks> snapshotHooks() {
        return snapshotHooks;
    }

    /** The snapshot that the connection's open transaction reads. It takes the newest if it has none yet. */
    public long snapshotOf(Connection transaction) {
        return snapshotHooks
                .flatMap(hooks -> hooks.of(transaction))
                .map(SnapshotHooks.Snapshot::id)
                .orElseGet(() -> metadata().snapshotOf(transaction));
    }

    public DurableCommits commits() {
        return commits;
    }

    /** The memory for rows that sessions buffer outside DuckDB. */
    public long rowBufferLimit() {
        return plan.limits().rowBuffers();
    }

    /** Whether no other process can change the lake while this one has it attached. */
    public boolean isOnlyProcess() {
        return plan.catalogType().equals("duckdb");
    }

    public boolean enforcesForeignKeys() {
        return plan.enforcesForeignKeys();
    }

    /** False if keys are only recorded. */
    public boolean enforcesKeys() {
        return plan.enforcesKeys();
    }

    /** The Delta tables that could be read at the last look, each with a value that changes when the table does. */
    public Map<String, ?> deltaTables() {
        return delta.<Map<String, ?>>map(DeltaCatalog::served).orElse(Map.of());
    }

    /**
     * Brings the {@code delta} catalog up to date with its folder. Any thread may call it, and often. Returns false if it
     * has not looked.
     */
    public boolean refreshDelta() {
        return delta.map(DeltaCatalog::refresh).orElse(false);
    }

    /** The same for a statement that needs only the table of this name. For an unknown name, it looks at all. */
    public boolean refreshDelta(String table) {
        return delta.map(tables -> tables.refresh(table)).orElse(false);
    }

    /** Once the sessions have closed too, DuckDB folds a catalog file's write-ahead log into the file. */
    @Override
    public void close() {
        delta.ifPresent(DeltaCatalog::close);
        catalogServer.ifPresent(CatalogServer::close);
        connection.close();
        database.close();
    }
}
