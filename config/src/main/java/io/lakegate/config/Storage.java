package io.lakegate.config;

import java.nio.file.Path;

/** Where a lake's Parquet files are. */
public sealed interface Storage {
    record Local(Path path) implements Storage {}

    /** The place as DuckDB names it, with a final slash. */
    default String dataPath() {
        return switch (this) {
            case Local local -> local.path() + "/";
        };
    }

    /** Where Delta tables are unless the configuration says otherwise: beside the data, never inside it. */
    default Path siblingDeltaPath() {
        return switch (this) {
            case Local local -> local.path().resolveSibling("delta");
        };
    }
}
