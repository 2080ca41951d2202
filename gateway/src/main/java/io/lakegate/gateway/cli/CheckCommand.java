package io.lakegate.gateway.cli;

import io.lakegate.config.Config;
import io.lakegate.config.yaml.ConfigLoader;
import io.lakegate.config.yaml.Overrides;
import io.lakegate.gateway.login.Logins;
import io.lakegate.gateway.net.Transport;
import io.lakegate.gateway.tenant.Tenant;
import io.lakegate.gateway.tenant.Tenants;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        description = "Validates a configuration file, then tries each tenant's catalog and storage. Exits with 1 on"
                + " any fault.")
final class CheckCommand implements Callable<Integer> {
    @SuppressWarnings("NullAway.Init") // picocli sets a required option.
    @Option(names = "--config", required = true, paramLabel = "FILE", description = "The YAML configuration.")
    private Path file;

    @Option(names = "--data-dir", paramLabel = "FOLDER", description = "Overrides data_dir, as it does for serve.")
    private @Nullable Path dataDir;

    @Override
    public Integer call() throws IOException {
        Config config = ConfigLoader.load(file, new Overrides(dataDir, null, null));
        Logins.check(config);
        Transport transport = Transport.best();
        Tenants tenants = new Tenants(config, transport.newEventLoopGroup(1), new SimpleMeterRegistry());
        try {
            boolean sound = true;
            for (String name : config.tenants().keySet()) {
                sound &= report(name, tenants.named(name).orElseThrow());
            }
            return sound ? 0 : 1;
        } finally {
            tenants.close();
        }
    }

    private static boolean report(String name, Tenant tenant) {
        try {
            System.out.println(name + ": ok, " + tenant.check().join());
            return true;
        } catch (CompletionException e) {
            System.out.println(name + ": FAILED, " + Faults.describe(e));
            return false;
        }
    }
}
