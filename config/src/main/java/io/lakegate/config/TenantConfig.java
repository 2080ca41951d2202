package io.lakegate.config;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One lake, and how it is served.
 *
 * @param delta the folder of Delta tables, or null if Delta is off
 * @param sharesDelta whether another tenant has Delta tables there too
 * @param cacheSize the most bytes of local copies, or null if that follows from the free disk
 * @param settings what each session starts with
 * @param readOnly whether this is the lake as its replica shows it
 */
public record TenantConfig(
        String name,
        Catalog catalog,
        Storage storage,
        @Nullable Storage delta,
        boolean sharesDelta,
        List<FilePlace> files,
        Lake lake,
        Workers workers,
        Sandbox sandbox,
        Limits limits,
        @Nullable Long cacheSize,
        Map<String, String> settings,
        boolean readOnly) {

    /** A folder that SQL may read files in. */
    public record FilePlace(Storage storage, boolean writable) {}

    /**
     * @param attachOptions further options of ATTACH, by their names in upper case
     * @param checkpointInterval zero is off
     * @param expireSnapshotsAfter null is never
     * @param movable whether catalog and data both lie in the data folder, and so move with it
     */
    public record Lake(
            String alias,
            Map<String, String> attachOptions,
            Duration checkpointInterval,
            @Nullable Duration expireSnapshotsAfter,
            int dataInliningRowLimit,
            SpecVersion specVersion,
            Migrate migrate,
            Keys keys,
            Keys foreignKeys,
            boolean movable) {}

    /** Whether writes are checked against a kind of key. */
    public enum Keys {
        ENFORCE,
        DECLARE
    }

    public enum Migrate {
        AUTO,
        MANUAL
    }

    /**
     * The limits are in bytes. Where one or the thread count is null, it follows from the machine.
     *
     * @param onMachine how many workers the gateway may run for all its tenants
     */
    public record Workers(
            int min,
            int max,
            int sessions,
            @Nullable Long memoryLimit,
            @Nullable Integer threads,
            @Nullable Long spillLimit,
            Duration idleTimeout,
            Duration maxAge,
            @Nullable Long maxResident,
            int onMachine) {
        private Workers alone() {
            return new Workers(
                    min, max, sessions, memoryLimit, threads, spillLimit, idleTimeout, maxAge, maxResident, 1);
        }
    }

    /** Each counts within one gateway, and is the largest int if it is not set. */
    public record Limits(int maxConnections, int maxRunning) {}

    /** False if the other needs new workers. Another tenant's coming or going is no reason for those. */
    public boolean hasSameWorkers(TenantConfig other) {
        return forWorkers().equals(other.forWorkers());
    }

    private TenantConfig forWorkers() {
        return new TenantConfig(
                name,
                catalog,
                storage,
                delta,
                sharesDelta,
                files,
                lake,
                workers.alone(),
                sandbox,
                new Limits(0, 0),
                cacheSize,
                Map.of(),
                readOnly);
    }

    public TenantConfig sharingDelta() {
        return new TenantConfig(
                name, catalog, storage, delta, true, files, lake, workers, sandbox, limits, cacheSize, settings,
                readOnly);
    }

    /** With a final slash, or null if Delta is off. */
    public @Nullable String deltaPath() {
        return delta == null ? null : delta.dataPath();
    }

    /** Every folder that the tenant's workers use, by the key that names it: storage, delta, files[0] and so on. */
    public Map<String, Storage> places() {
        Map<String, Storage> places = new LinkedHashMap<>();
        places.put("storage", storage);
        if (delta != null) {
            places.put("delta", delta);
        }
        for (int i = 0; i < files.size(); i++) {
            places.put("files[" + i + "]", files.get(i).storage());
        }
        return places;
    }

    /** The same lake with its replica as the catalog, to be attached read-only. */
    public Optional<TenantConfig> onReplica() {
        return catalog instanceof Catalog.Postgres server && server.replica() != null
                ? Optional.of(new TenantConfig(
                        name,
                        server.replica(),
                        storage,
                        delta,
                        sharesDelta,
                        files,
                        lake,
                        workers,
                        sandbox,
                        limits,
                        cacheSize,
                        settings,
                        true))
                : Optional.empty();
    }
}
