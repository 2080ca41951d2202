package io.lakegate.gateway.cli;

import io.lakegate.config.yaml.ConfigLoader;
import io.lakegate.config.yaml.Overrides;
import io.lakegate.gateway.TenantHooks;
import io.lakegate.gateway.tenant.CommandTenant;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The mixin of the commands that work on one tenant. */
@SuppressWarnings("NullAway.Init") // picocli sets what is required.
final class TenantArguments {
    @Parameters(index = "0", paramLabel = "TENANT", description = "The tenant's name.")
    private String tenant;

    @Option(names = "--config", required = true, paramLabel = "FILE", description = "The YAML configuration.")
    private Path file;

    @Option(names = "--data-dir", paramLabel = "FOLDER", description = "Overrides data_dir, as it does for serve.")
    private @Nullable Path dataDir;

    CommandTenant open() {
        return new CommandTenant(ConfigLoader.load(file, new Overrides(dataDir, null, null)), tenant, TenantHooks::of);
    }
}
