package io.lakegate.gateway.cli;

import io.lakegate.gateway.tenant.CommandTenant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "claim",
        description = "Makes a tenant's catalog the one owner of its data path. CHECKPOINT then deletes the Parquet"
                + " files there that this catalog does not know, so no other catalog may still be in use.")
final class ClaimCommand implements Runnable {
    @Mixin
    private final TenantArguments arguments = new TenantArguments();

    @Override
    public void run() {
        try (CommandTenant tenant = arguments.open()) {
            tenant.run("claim-data-path", List.of(), System.err::println).forEach(System.out::println);
        }
    }
}
