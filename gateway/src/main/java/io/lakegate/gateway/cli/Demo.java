package io.lakegate.gateway.cli;

import io.lakegate.config.LakeStatements;
import io.lakegate.config.Role;
import io.lakegate.gateway.pool.Extensions;
import io.lakegate.gateway.pool.WorkerLease;
import io.lakegate.gateway.tenant.Tenant;
import io.lakegate.protocol.link.JobRequest;
import java.util.List;

/** Has a worker fill a tenant for {@code serve --demo}, and prints how that goes. */
final class Demo {
    private Demo() {}

    static void fill(Tenant tenant) {
        progress("opening the lake");
        Extensions.install(Extensions.missing(List.of(LakeStatements.DEMO_EXTENSION)));
        List<String> queries;
        // Asking as a client does creates the lake, which asking as a job would not.
        try (WorkerLease lease = tenant.acquire(Role.OWNER, notice -> progress(String.valueOf(notice.getMessage())))
                .join()) {
            queries = lease.run(new JobRequest(tenant.name(), "demo", List.of()), Demo::progress);
        }
        StringBuilder text = new StringBuilder("\nThe demo is ready. Queries to try:\n\n");
        queries.forEach(query -> text.append(query.indent(2)).append('\n'));
        System.out.print(text);
    }

    private static void progress(String line) {
        System.out.println("demo: " + line);
    }
}
