package io.lakegate.gateway.cli;

import io.lakegate.gateway.pool.Extensions;
import io.lakegate.gateway.startup.WarmUp;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "warm-up",
        description = "Makes the cache with which new gateways and workers are quick. Without this command, a gateway"
                + " makes it in the background.")
final class WarmUpCommand implements Callable<Integer> {
    @Option(names = "--no-extensions", description = "Installs only those of DuckDB's extensions that it needs.")
    private boolean noExtensions;

    @Override
    public Integer call() throws Exception {
        if (!noExtensions) {
            Extensions.installAll();
        }
        System.out.println("The cache is in " + WarmUp.run());
        return 0;
    }
}
