package io.lakegate.protocol.link;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A worker's share of its tenant's configuration.
 *
 * @param catalogType duckdb, sqlite, postgres or motherduck
 * @param scratchDirectory an empty folder of the worker's own, which the gateway removes after it
 */
public record LakePlan(
        String tenant,
        String alias,
        String catalogType,
        Setup setup,
        String dataPath,
        @Nullable String deltaPath,
        boolean sharesDelta,
        List<Place> files,
        String scratchDirectory,
        Copies copies,
        Limits limits,
        boolean enforcesKeys,
        boolean enforcesForeignKeys,
        UpkeepPlan upkeep) {

    /** In bytes: DuckDB's memory, the rows buffered outside it, and all temporary files. */
    public record Limits(long memory, long rowBuffers, long spill, int threads) {}

    /** Where the tenant's workers keep local copies of tables, and how many bytes those may take together. */
    public record Copies(String folder, long size) {}

    /** A folder, or a URL, with a final slash. */
    public record Place(String path, boolean writable) {}

    /**
     * What DuckDB needs before it can attach.
     *
     * @param environment NAME=value pairs for the libraries within DuckDB
     * @param storedSecrets the files of the persistent secrets that the tenant may use
     * @param settings SET statements
     * @param secrets statements that hold logins
     * @param catalogUrl how JDBC reaches a PostgreSQL catalog, with the password. It is empty for other catalogs
     */
    public record Setup(
            List<String> environment,
            List<String> storedSecrets,
            List<String> extensions,
            List<String> settings,
            List<String> secrets,
            String catalogUrl) {
        /** Leaves out the secrets. */
        @Override
        public String toString() {
            return "Setup" + extensions;
        }
    }

    public boolean hasCatalogFile() {
        return catalogType.equals("duckdb") || catalogType.equals("sqlite");
    }

    void write(WireBuffer out) {
        out.putCString(tenant).putCString(alias).putCString(catalogType);
        for (List<String> list : List.of(
                setup.environment(), setup.storedSecrets(), setup.extensions(), setup.settings(), setup.secrets())) {
            out.putInt(list.size());
            list.forEach(out::putCString);
        }
        out.putCString(setup.catalogUrl());
        out.putCString(dataPath).putByte(deltaPath == null ? 0 : 1);
        if (deltaPath != null) {
            out.putCString(deltaPath);
        }
        out.putByte(sharesDelta ? 1 : 0);
        out.putInt(files.size());
        files.forEach(place -> out.putCString(place.path()).putByte(place.writable() ? 1 : 0));
        out.putCString(scratchDirectory).putCString(copies.folder()).putLong(copies.size());
        out.putLong(limits.memory())
                .putLong(limits.rowBuffers())
                .putLong(limits.spill())
                .putInt(limits.threads());
        out.putByte(enforcesKeys ? 1 : 0).putByte(enforcesForeignKeys ? 1 : 0);
        upkeep.write(out);
    }

    static LakePlan read(WireReader in) {
        return new LakePlan(
                in.readCString(),
                in.readCString(),
                in.readCString(),
                new Setup(readList(in), readList(in), readList(in), readList(in), readList(in), in.readCString()),
                in.readCString(),
                in.readByte() == 0 ? null : in.readCString(),
                in.readByte() != 0,
                Stream.generate(() -> new Place(in.readCString(), in.readByte() != 0))
                        .limit(in.readInt())
                        .toList(),
                in.readCString(),
                new Copies(in.readCString(), in.readLong()),
                new Limits(in.readLong(), in.readLong(), in.readLong(), in.readInt()),
                in.readByte() != 0,
                in.readByte() != 0,
                UpkeepPlan.read(in));
    }

    private static List<String> readList(WireReader in) {
        return Stream.generate(in::readCString).limit(in.readInt()).toList();
    }
}
