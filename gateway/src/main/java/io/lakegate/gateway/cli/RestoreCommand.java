package io.lakegate.gateway.cli;

import io.lakegate.gateway.tenant.CommandTenant;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "restore",
        description =
                "Replaces a tenant's catalog with a backup, after saving the present one. No gateway may be serving the tenant.")
final class RestoreCommand implements Callable<Integer> {
    @Mixin
    private TenantArguments arguments = new TenantArguments();

    @SuppressWarnings("NullAway.Init") // picocli sets a required parameter.
    @Parameters(index = "1", paramLabel = "BACKUP", description = "A file that backup, migrate or restore wrote.")
    private Path backup;

    @Override
    public Integer call() throws InterruptedException {
        try (CommandTenant tenant = arguments.open()) {
            tenant.restore(backup, System.err::println).forEach(System.out::println);
        }
        return 0;
    }
}
