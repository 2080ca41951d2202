package io.lakegate.gateway.cli;

import io.lakegate.gateway.tenant.CommandTenant;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "doctor",
        description = "Looks for faults in a tenant's catalog and files, and gives a remedy for each. Changes nothing."
                + " Exits with 1 if there are any.")
final class DoctorCommand implements Callable<Integer> {
    @Mixin
    private final TenantArguments arguments = new TenantArguments();

    @Override
    public Integer call() {
        try (CommandTenant tenant = arguments.open()) {
            String name = tenant.config().name();
            List<String> findings;
            try {
                findings = tenant.run("doctor", List.of(), System.err::println);
            } catch (SqlException e) {
                if (e.state() != SqlState.INVALID_CATALOG_NAME) {
                    throw e;
                }
                System.out.println(name + ": no lake yet, so nothing to examine");
                return 0;
            }
            findings.forEach(finding -> System.out.println(finding + "\n"));
            if (findings.isEmpty()) {
                System.out.println(name + ": no faults found");
                return 0;
            }
            System.out.printf(
                    "%s: %d %s. Run a remedy's statements as an owner of the tenant.%n",
                    name, findings.size(), findings.size() == 1 ? "fault" : "faults");
            return 1;
        }
    }
}
