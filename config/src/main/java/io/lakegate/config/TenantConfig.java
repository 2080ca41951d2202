package io.lakegate.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One lake, and how it is served.
 *
 * @param deltaPath the folder of Delta tables, or null if Delta is off
 * @param settings what each session starts with
 */
public record TenantConfig(
        String name,
        Catalog catalog,
        Storage storage,
        @Nullable Path deltaPath,
        Lake lake,
        Workers workers,
        Map<String, String> settings) {

    /** {@code movable} says that catalog and data both lie in the data folder, and so move with it. */
    public record Lake(String alias, int dataInliningRowLimit, SpecVersion specVersion, boolean movable) {}

    /** The memory limit is in bytes. Where it or the thread count is null, DuckDB chooses. */
    public record Workers(
            int min,
            int max,
            int sessions,
            @Nullable Long memoryLimit,
            @Nullable Integer threads,
            Duration idleTimeout) {}
}
