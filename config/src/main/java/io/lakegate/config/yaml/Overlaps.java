package io.lakegate.config.yaml;

import io.lakegate.config.Catalog;
import io.lakegate.config.ConfigException;
import io.lakegate.config.Storage;
import io.lakegate.config.TenantConfig;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Refuses places that lie within one another. CHECKPOINT deletes every Parquet file under a data path that the lake
 * does not know, and SQL can read whatever lies under a data or {@code files} path.
 */
final class Overlaps {
    private record Place(String key, String shown, Address address) {}

    /** The data paths by their address. None starts with another, so only the nearest can hold a given place. */
    private final NavigableMap<String, Place> dataPaths = new TreeMap<>();

    private final Map<String, String> catalogs = new HashMap<>();

    private Overlaps() {}

    static void refuse(Collection<TenantConfig> tenants, Path dataDir) {
        Overlaps overlaps = new Overlaps();
        tenants.forEach(overlaps::addCatalog);
        tenants.forEach(tenant -> overlaps.addDataPath(place(tenant, "storage", tenant.storage())));
        tenants.forEach(overlaps::check);
        overlaps.requireOutside(
                new Place("data_dir", dataDir.resolve("backups").toString(), Address.of(dataDir.resolve("backups"))));
    }

    /** Gives their names. Each must name its path, since tenants whose data lies side by side get the same default. */
    static Set<String> sharersOfDelta(Collection<TenantConfig> tenants, Function<String, Section> deltaSections) {
        Map<String, Place> deltas = new LinkedHashMap<>();
        for (TenantConfig tenant : tenants) {
            if (tenant.delta() != null) {
                deltas.put(tenant.name(), place(tenant, "delta", tenant.delta()));
            }
        }
        Set<String> sharers = new HashSet<>();
        deltas.forEach((name, own) -> {
            Section section = deltaSections.apply(name);
            deltas.forEach((other, theirs) -> {
                if (other.equals(name) || !own.address().overlaps(theirs.address())) {
                    return;
                }
                sharers.add(name);
                if (!section.has("path") && !section.has("connection")) {
                    throw new ConfigException(
                            ("%s: by default this is %s, where the tenant \"%s\" has Delta tables too; set this key to"
                                            + " a folder of its own or, to share them, name the path for each tenant")
                                    .formatted(own.key(), own.shown(), other));
                }
            });
        });
        return sharers;
    }

    private static Place place(TenantConfig tenant, String section, Storage storage) {
        return new Place(
                "tenants.%s.%s.path".formatted(tenant.name(), section), storage.dataPath(), Address.of(storage));
    }

    private void addCatalog(TenantConfig tenant) {
        switch (tenant.catalog()) {
            case Catalog.File file ->
                claim(tenant, "path", Address.of(file.path()).text(), "file too, and only one process can open it");
            case Catalog.Postgres _, Catalog.MotherDuck _ -> {}
        }
        if (tenant.catalog() instanceof Catalog.DuckDb(Path _, Catalog.Sync sync) && sync != null) {
            claim(tenant, "sync.path", Address.of(sync.folder()).text() + sync.name() + "/", "object too");
        }
    }

    private void claim(TenantConfig tenant, String key, String address, String what) {
        String other = catalogs.put(address, tenant.name());
        if (other != null) {
            throw new ConfigException(
                    "tenants.%s.catalog.%s: the tenant \"%s\" has this %s".formatted(tenant.name(), key, other, what));
        }
    }

    private void addDataPath(Place place) {
        requireOutside(place);
        Map.Entry<String, Place> next = dataPaths.ceilingEntry(place.address().text());
        if (next != null && next.getKey().startsWith(place.address().text())) {
            throw inside(next.getValue(), place);
        }
        dataPaths.put(place.address().text(), place);
    }

    private void check(TenantConfig tenant) {
        tenant.places().forEach((section, storage) -> {
            if (!section.equals("storage")) {
                requireOutside(place(tenant, section, storage));
            }
        });
        String ownKey = place(tenant, "storage", tenant.storage()).key();
        if (tenant.delta() != null) {
            requireNoDataPathIn(place(tenant, "delta", tenant.delta()), ownKey);
        }
        for (int i = 0; i < tenant.files().size(); i++) {
            TenantConfig.FilePlace files = tenant.files().get(i);
            requireNoDataPathIn(place(tenant, "files[" + i + "]", files.storage()), files.writable() ? "" : ownKey);
        }
        if (tenant.catalog() instanceof Catalog.File file) {
            String key = "tenants.%s.catalog.path".formatted(tenant.name());
            requireOutside(new Place(key, file.path().toString(), Address.of(file.path())));
        }
        if (tenant.catalog() instanceof Catalog.DuckDb(Path _, Catalog.Sync sync) && sync != null) {
            requireOutside(place(tenant, "catalog.sync", sync.folder()));
        }
    }

    private void requireOutside(Place place) {
        Map.Entry<String, Place> nearest = dataPaths.floorEntry(place.address().text());
        if (nearest != null && place.address().text().startsWith(nearest.getKey())) {
            throw inside(place, nearest.getValue());
        }
    }

    /** A tenant may read its own lake's files in any case, so that data path can be excused. */
    private void requireNoDataPathIn(Place place, String excusedKey) {
        String start = place.address().text();
        for (Place inner : dataPaths.subMap(start, start + Character.MAX_VALUE).values()) {
            if (!inner.key().equals(excusedKey)) {
                throw new ConfigException(
                        "%s: %s holds the data path %s (%s), which SQL could then reach; name a folder beside it"
                                .formatted(place.key(), place.shown(), inner.shown(), inner.key()));
            }
        }
    }

    private static ConfigException inside(Place place, Place dataPath) {
        return new ConfigException(
                ("%s: %s is inside the lake's data path %s (%s), where CHECKPOINT deletes the files that the lake does"
                                + " not know; choose a place beside it")
                        .formatted(place.key(), place.shown(), dataPath.shown(), dataPath.key()));
    }
}
