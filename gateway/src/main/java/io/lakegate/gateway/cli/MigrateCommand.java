package io.lakegate.gateway.cli;

import io.lakegate.gateway.tenant.CommandTenant;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "migrate",
        description = "Backs up a tenant's older lake, then brings it to the current DuckLake version.")
final class MigrateCommand implements Callable<Integer> {
    @Mixin
    private TenantArguments arguments = new TenantArguments();

    @Option(names = "--dry-run", description = "Says what would be done, and changes nothing.")
    private boolean dryRun;

    @Override
    public Integer call() {
        try (CommandTenant tenant = arguments.open()) {
            tenant.migrate(dryRun, System.err::println).forEach(System.out::println);
        }
        return 0;
    }
}
