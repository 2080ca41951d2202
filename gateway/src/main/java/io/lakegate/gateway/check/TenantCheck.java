package io.lakegate.gateway.check;

import io.lakegate.config.Catalog;
import io.lakegate.config.Storage;
import io.lakegate.config.TenantConfig;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Tries every place and server that a tenant names. It does not open the lake, so a gateway may be serving it. */
public final class TenantCheck {
    /** A folder, with the key of its section. */
    record Place(String key, Storage storage, boolean writes) {}

    private TenantCheck() {}

    public static List<Fault> faults(TenantConfig tenant) throws IOException, InterruptedException {
        List<Fault> faults = new ArrayList<>();
        if (tenant.catalog() instanceof Catalog.Postgres server) {
            PostgresCheck.fault(server, "catalog", true).ifPresent(faults::add);
            if (server.replica() != null) {
                PostgresCheck.fault(server.replica(), "catalog.replica", false).ifPresent(faults::add);
            }
        }
        List<Place> places = places(tenant);
        for (Place place : places) {
            if (place.storage() instanceof Storage.Local local) {
                localFault(place, local.path()).ifPresent(faults::add);
            }
        }
        faults.addAll(StoreCheck.faults(tenant, places));
        return faults;
    }

    private static List<Place> places(TenantConfig tenant) {
        List<Place> places = new ArrayList<>();
        if (tenant.catalog() instanceof Catalog.File file) {
            places.add(new Place("catalog", new Storage.Local(file.path().resolveSibling("")), true));
        }
        if (tenant.catalog() instanceof Catalog.DuckDb file && file.sync() != null) {
            places.add(new Place("catalog.sync", file.sync().folder(), true));
        }
        places.add(new Place("storage", tenant.storage(), true));
        if (tenant.delta() != null) {
            places.add(new Place("delta", tenant.delta(), false));
        }
        for (int i = 0; i < tenant.files().size(); i++) {
            TenantConfig.FilePlace place = tenant.files().get(i);
            places.add(new Place("files[" + i + "]", place.storage(), place.writable()));
        }
        return places;
    }

    /** A folder that is still to be made is tried at the nearest one that exists. */
    private static Optional<Fault> localFault(Place place, Path folder) {
        String key = place.key() + ".path";
        Path existing = folder;
        while (!Files.exists(existing)) {
            existing = Objects.requireNonNull(existing.getParent());
        }
        if (!Files.isDirectory(existing)) {
            return Optional.of(new Fault(key, existing + " is a file, where a folder is needed"));
        }
        if (place.writes()) {
            try {
                Files.delete(Files.createTempFile(existing, ".lakegate-check", null));
            } catch (IOException e) {
                String reason = e instanceof FileSystemException refusal ? refusal.getReason() : e.getMessage();
                return Optional.of(new Fault(
                        key,
                        "no write access to %s: %s"
                                .formatted(existing, Objects.requireNonNullElse(reason, "permission denied"))));
            }
        } else if (!existing.equals(folder) && !place.key().equals("delta")) {
            return Optional.of(new Fault(key, "there is no folder " + folder));
        } else if (!Files.isReadable(existing)) {
            return Optional.of(new Fault(key, "no permission to read " + existing));
        }
        return Optional.empty();
    }
}
