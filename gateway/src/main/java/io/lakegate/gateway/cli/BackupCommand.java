package io.lakegate.gateway.cli;

import io.lakegate.gateway.tenant.CommandTenant;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "backup",
        description =
                "Saves a tenant's catalog in the data folder's backups/, and prints the file's path. Writers may go on meanwhile.")
final class BackupCommand implements Callable<Integer> {
    @Mixin
    private TenantArguments arguments = new TenantArguments();

    @Override
    public Integer call() {
        String file;
        try (CommandTenant tenant = arguments.open()) {
            file = tenant.backup(System.err::println);
        }
        System.out.println(file);
        return 0;
    }
}
