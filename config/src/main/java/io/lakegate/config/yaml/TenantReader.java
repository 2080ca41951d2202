package io.lakegate.config.yaml;

import io.lakegate.config.Catalog;
import io.lakegate.config.LakeStatements;
import io.lakegate.config.Sandbox;
import io.lakegate.config.SpecVersion;
import io.lakegate.config.Storage;
import io.lakegate.config.TenantConfig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the {@code tenants} section. */
final class TenantReader {
    /** A name becomes a folder and a database name, which PostgreSQL's clients cut at 63 bytes. */
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.-]{0,62}");

    private static final String ADMIN_DATABASE = "lakegate_admin";

    /** DuckDB's own catalogs, and the schemas that a catalog of the same name would make ambiguous. */
    private static final Set<String> TAKEN_ALIASES =
            Set.of("memory", "system", "temp", "main", "public", "pg_catalog", "information_schema");

    private TenantReader() {}

    static Map<String, TenantConfig> readAll(Section section, Section connections, Path dataDir) {
        connections.keys().forEach(name -> requireConnection(connections.section(name)));
        // A worker's share of the machine depends on the other tenants, so they are read once just to be counted.
        long workers = section.each(name -> read(section, name, connections, dataDir, 1)).values().stream()
                .mapToLong(TenantReader::mostWorkers)
                .sum();
        int onMachine = Math.clamp(workers, 1, Integer.MAX_VALUE);
        Map<String, TenantConfig> tenants = section.each(name -> read(section, name, connections, dataDir, onMachine));
        Map<String, String> names = new HashMap<>();
        for (String name : tenants.keySet()) {
            String twin = names.put(name.toLowerCase(Locale.ROOT), name);
            if (twin != null) {
                throw section.error(name, "differs from the tenant \"%s\" only in letter case".formatted(twin));
            }
        }
        Overlaps.refuse(tenants.values(), dataDir);
        Map<String, TenantConfig> result = new LinkedHashMap<>(tenants);
        Overlaps.sharersOfDelta(tenants.values(), name -> section.section(name).section("delta"))
                .forEach(name -> result.computeIfPresent(name, (_, tenant) -> tenant.sharingDelta()));
        return Collections.unmodifiableMap(result);
    }

    private static long mostWorkers(TenantConfig tenant) {
        long pool = tenant.catalog().isShared() ? tenant.workers().max() : 1;
        return tenant.onReplica().isPresent() ? 2 * pool : pool;
    }

    /** A connection may be incomplete, so only its keys are checked here, and its values where it is used. */
    private static void requireConnection(Section section) {
        if (section.has("connection")) {
            throw section.error("connection", "a connection cannot start from another");
        }
        String type = section.text("type").orElseThrow(() -> section.missing("type"));
        section.withKeys(
                CatalogReader.isType(type)
                        ? CatalogReader.keys(CatalogReader.type(section))
                        : StorageReader.keys(StorageReader.type(section)));
    }

    private static TenantConfig read(Section tenants, String name, Section connections, Path dataDir, int onMachine) {
        if (!NAME.matcher(name).matches()) {
            throw tenants.error(
                    name, "a tenant's name is 1 to 63 of A-Z, a-z, 0-9, _, - and ., and starts with neither - nor .");
        }
        if (name.equalsIgnoreCase(ADMIN_DATABASE)) {
            throw tenants.error(name, "this name is reserved; choose another");
        }
        Section section = tenants.section(name)
                .withKeys(
                        "catalog",
                        "storage",
                        "delta",
                        "files",
                        "lake",
                        "workers",
                        "sandbox",
                        "limits",
                        "cache",
                        "settings");
        Path home = dataDir.resolve("tenants").resolve(name);
        Catalog.DuckDb homeCatalog = new Catalog.DuckDb(home.resolve("catalog.ducklake"));
        Storage.Local homeStorage = new Storage.Local(home.resolve("ducklake"));

        Catalog catalog = CatalogReader.read(section.section("catalog"), connections, homeCatalog.path());
        Storage storage = StorageReader.read(section.section("storage").withConnection(connections), homeStorage);
        Storage delta = delta(section.section("delta"), connections, storage);
        if (delta instanceof Storage.S3 store) {
            // The reader of Delta logs looks for no secret under Hadoop's names for the scheme.
            delta = store.at(store.url().replaceFirst("^s3[an]:", "s3:"));
        }
        boolean movable = catalog instanceof Catalog.File file
                && file.path().equals(homeCatalog.path())
                && storage.equals(homeStorage);
        Section settings = section.section("settings");
        return new TenantConfig(
                name,
                catalog,
                storage,
                delta,
                false,
                section.list("files").stream()
                        .map(place -> filePlace(place.withConnection(connections)))
                        .toList(),
                lake(section.section("lake"), name, delta != null, movable),
                workers(section.section("workers"), catalog, onMachine),
                sandbox(section.section("sandbox"), catalog),
                limits(section.section("limits")),
                section.section("cache")
                        .withKeys("size")
                        .value("size", Values.size("0", "1024TB"))
                        .orElse(null),
                settings.each(setting -> settings.anyText(setting).orElseThrow()),
                false);
    }

    private static TenantConfig.Limits limits(Section section) {
        section.withKeys("max_connections", "max_running");
        return new TenantConfig.Limits(
                section.value("max_connections", Values.atLeast(1)).orElse(Integer.MAX_VALUE),
                section.value("max_running", Values.atLeast(1)).orElse(Integer.MAX_VALUE));
    }

    private static TenantConfig.FilePlace filePlace(Section section) {
        return new TenantConfig.FilePlace(
                StorageReader.read(section, null, "writable"),
                section.value("writable", Values::flag).orElse(false));
    }

    private static @Nullable Storage delta(Section section, Section connections, Storage storage) {
        section.withKeys("enabled", "path", "connection");
        if (section.has("path") && !section.has("enabled")) {
            throw section.error("enabled", "a Delta path is given, so say whether this is true or false");
        }
        if (!section.value("enabled", Values::flag).orElse(false)) {
            return null;
        }
        if (section.has("connection")) {
            return StorageReader.read(section.withConnection(connections), null, "enabled");
        }
        if (section.has("path")) {
            return StorageReader.beside(storage, section);
        }
        return storage.sibling("delta")
                .orElseThrow(() -> section.error(
                        "path",
                        "this key is required: the data path %s is a root, so no folder is beside it"
                                .formatted(storage.dataPath())));
    }

    private static TenantConfig.Lake lake(Section section, String name, boolean hasDelta, boolean movable) {
        section.withKeys(
                "alias",
                "attach_options",
                "checkpoint_interval",
                "expire_snapshots_after",
                "data_inlining_row_limit",
                "spec_version",
                "migrate",
                "keys",
                "foreign_keys");
        String alias = section.text("alias").orElse(name);
        String folded = alias.toLowerCase(Locale.ROOT);
        if (TAKEN_ALIASES.contains(folded)
                || folded.startsWith("__")
                || (hasDelta && folded.equals(LakeStatements.DELTA_CATALOG))) {
            throw section.error(
                    "alias",
                    "the lake cannot be called \"%s\", a name that DuckDB needs; set this key to another"
                            .formatted(alias));
        }
        TenantConfig.Keys keys =
                section.value("keys", Values.oneOf(TenantConfig.Keys.class)).orElse(TenantConfig.Keys.ENFORCE);
        TenantConfig.Keys foreignKeys = section.value("foreign_keys", Values.oneOf(TenantConfig.Keys.class))
                .orElse(keys);
        if (foreignKeys == TenantConfig.Keys.ENFORCE && keys == TenantConfig.Keys.DECLARE) {
            throw section.error("foreign_keys", "foreign keys can be enforced only if lake.keys is enforce too");
        }
        return new TenantConfig.Lake(
                alias,
                AttachOptions.read(section.section("attach_options")),
                section.value("checkpoint_interval", Values::duration).orElse(Duration.ofHours(24)),
                section.text("expire_snapshots_after")
                        .filter(text -> !text.equalsIgnoreCase("never"))
                        .flatMap(_ -> section.value("expire_snapshots_after", Values::positiveDuration))
                        .orElse(null),
                section.value("data_inlining_row_limit", Values.atLeast(0)).orElse(0),
                section.value("spec_version", TenantReader::specVersion).orElse(SpecVersion.SUPPORTED),
                section.value("migrate", Values.oneOf(TenantConfig.Migrate.class))
                        .orElse(TenantConfig.Migrate.AUTO),
                keys,
                foreignKeys,
                movable);
    }

    private static SpecVersion specVersion(String text) {
        return SpecVersion.parse(text)
                .filter(SpecVersion.SUPPORTED::equals)
                .orElseThrow(() -> Values.wrong(
                        text,
                        "%s, the only DuckLake version that this release serves".formatted(SpecVersion.SUPPORTED)));
    }

    private static TenantConfig.Workers workers(Section section, Catalog catalog, int onMachine) {
        section.withKeys(
                "min",
                "max",
                "sessions",
                "memory_limit",
                "threads",
                "spill_limit",
                "idle_timeout",
                "max_age",
                "max_resident");
        int min = section.value("min", Values.atLeast(0)).orElse(0);
        int max = section.value("max", Values.atLeast(1)).orElse(Math.max(min, catalog.isShared() ? 4 : 1));
        if (min > max) {
            throw section.error("min", "%d is more than workers.max, which is %d".formatted(min, max));
        }
        return new TenantConfig.Workers(
                min,
                max,
                // A file catalog's one worker takes as many clients as a pool of four.
                section.value("sessions", Values.atLeast(1)).orElse(catalog.isShared() ? 32 : 128),
                section.value("memory_limit", Values.size("16MB", "1024TB")).orElse(null),
                section.value("threads", Values.integer(1, 4096)).orElse(null),
                section.value("spill_limit", Values.size("1MB", "1024TB")).orElse(null),
                section.value("idle_timeout", Values::positiveDuration).orElse(Duration.ofMinutes(10)),
                section.value("max_age", Values::duration).orElse(Duration.ofHours(24)),
                section.value("max_resident", Values.size("16MB", "1024TB")).orElse(null),
                onMachine);
    }

    private static Sandbox sandbox(Section section, Catalog catalog) {
        section.withKeys("enabled", "read", "write", "ports", "environment");
        boolean anyPort = section.values("ports", text -> text).equals(List.of("any"));
        return new Sandbox(
                // MotherDuck's extension downloads and runs code of its own, in places that it does not document.
                section.value("enabled", Values::flag).orElse(!(catalog instanceof Catalog.MotherDuck)),
                section.values("read", section.source()::path),
                section.values("write", section.source()::path),
                anyPort ? List.of() : section.values("ports", Values.integer(1, 65_535)),
                anyPort,
                section.values("environment", name -> name));
    }
}
