package io.lakegate.protocol.link;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a worker is doing.
 *
 * @param commits how many it has made, where a shared commit counts once
 * @param retries how many statements it has run again after a conflict
 * @param isWorn whether a new process should take its place, once its sessions can move
 */
public record WorkerStatus(
        long commits,
        long retries,
        long cacheHits,
        long cacheMisses,
        Copies copies,
        boolean isWorn,
        List<Running> running) {
    public static final WorkerStatus UNKNOWN = new WorkerStatus(0, 0, 0, 0, new Copies(0, 0, 0), false, List.of());

    /** How many reads of a table a local copy has served and has not, and the size of the worker's copies. */
    public record Copies(long hits, long misses, long bytes) {}

    /** @param percent DuckDB's estimate of the work done, or negative if it has none */
    public record Running(int pid, String text, long startMillis, int percent) {}

    void write(WireBuffer out) {
        out.putLong(commits)
                .putLong(retries)
                .putLong(cacheHits)
                .putLong(cacheMisses)
                .putLong(copies.hits())
                .putLong(copies.misses())
                .putLong(copies.bytes())
                .putInt(isWorn ? 1 : 0)
                .putInt(running.size());
        running.forEach(one -> out.putInt(one.pid())
                .putCString(one.text())
                .putLong(one.startMillis())
                .putInt(one.percent()));
    }

    static WorkerStatus read(WireReader in) {
        return new WorkerStatus(
                in.readLong(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                new Copies(in.readLong(), in.readLong(), in.readLong()),
                in.readInt() != 0,
                Stream.generate(() -> new Running(in.readInt(), in.readCString(), in.readLong(), in.readInt()))
                        .limit(in.readInt())
                        .toList());
    }
}
