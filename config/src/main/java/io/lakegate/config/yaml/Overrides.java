package io.lakegate.config.yaml;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What the command line sets, ahead of the file. A relative data folder starts from the working directory. */
public record Overrides(
        @Nullable Path dataDir,
        @Nullable Integer port,
        @Nullable Integer adminPort) {
    public static final Overrides NONE = new Overrides(null, null, null);
}
