package io.lakegate.protocol.link;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a worker must know to expire snapshots and delete files safely.
 *
 * @param retention how long snapshots are kept, or null to leave that to the lake's own option
 * @param hasUnseenReaders whether other processes have transactions that the catalog does not show
 * @param uploadMarker for a synced catalog, a file whose modification time says up to when the store has every commit
 */
public record UpkeepPlan(
        String metadataSchema,
        @Nullable Duration retention,
        boolean hasUnseenReaders,
        @Nullable String uploadMarker,
        Owner owner) {
    /**
     * Who asks for the data path.
     *
     * @param description the tenant and its catalog, for an operator
     * @param location words that tell the catalog from its copies; two catalogs that have one in common are the same
     */
    public record Owner(String tenant, String dataPath, String description, List<String> location) {
        /** How the name of a mark in a data path starts. */
        public static final String MARK = "lakegate-owner-";
    }

    public static Path uploadMarkerOf(Path catalogFile) {
        return Path.of(catalogFile + ".uploaded");
    }

    void write(WireBuffer out) {
        out.putCString(metadataSchema).putLong(retention == null ? -1 : retention.toMillis());
        out.putByte(hasUnseenReaders ? 1 : 0).putCString(uploadMarker == null ? "" : uploadMarker);
        out.putCString(owner.tenant())
                .putCString(owner.dataPath())
                .putCString(owner.description())
                .putCString(String.join(" ", owner.location()));
    }

    static UpkeepPlan read(WireReader in) {
        String schema = in.readCString();
        long millis = in.readLong();
        boolean hasUnseenReaders = in.readByte() != 0;
        String marker = in.readCString();
        return new UpkeepPlan(
                schema,
                millis < 0 ? null : Duration.ofMillis(millis),
                hasUnseenReaders,
                marker.isEmpty() ? null : marker,
                new Owner(
                        in.readCString(),
                        in.readCString(),
                        in.readCString(),
                        List.of(in.readCString().split(" "))));
    }
}
