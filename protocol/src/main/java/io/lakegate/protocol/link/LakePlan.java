package io.lakegate.protocol.link;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A worker's share of its tenant's configuration.
 *
 * @param secrets CREATE SECRET statements
 * @param scratchDirectory an empty folder of the worker's own, which the gateway removes after it
 * @param memoryLimit in bytes, or zero to let DuckDB choose
 * @param threads zero lets DuckDB choose
 */
public record LakePlan(
        String tenant,
        String alias,
        boolean hasCatalogFile,
        List<String> extensions,
        List<String> secrets,
        String dataPath,
        @Nullable String deltaPath,
        String scratchDirectory,
        long memoryLimit,
        int threads) {

    void write(WireBuffer out) {
        out.putCString(tenant).putCString(alias).putByte(hasCatalogFile ? 1 : 0);
        for (List<String> list : List.of(extensions, secrets)) {
            out.putInt(list.size());
            list.forEach(out::putCString);
        }
        out.putCString(dataPath).putByte(deltaPath == null ? 0 : 1);
        if (deltaPath != null) {
            out.putCString(deltaPath);
        }
        out.putCString(scratchDirectory).putLong(memoryLimit).putInt(threads);
    }

    static LakePlan read(WireReader in) {
        return new LakePlan(
                in.readCString(),
                in.readCString(),
                in.readByte() != 0,
                readList(in),
                readList(in),
                in.readCString(),
                in.readByte() == 0 ? null : in.readCString(),
                in.readCString(),
                in.readLong(),
                in.readInt());
    }

    private static List<String> readList(WireReader in) {
        return Stream.generate(in::readCString).limit(in.readInt()).toList();
    }

    /** Leaves out the secrets. */
    @Override
    public String toString() {
        return "LakePlan[" + tenant + "]";
    }
}
