package io.lakegate.it.faults;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Postgres;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** {@code bin/soak}: runs a mixed load for some minutes, and fails if a process grows or a commit is amiss. */
public final class Soak {
    private static final List<String> TENANTS = List.of("file", "server");
    private static final int SAMPLES = 60;

    private Soak() {}

    public static void main(String[] arguments) {
        if (arguments.length > 1 || (arguments.length == 1 && !arguments[0].matches("[1-9][0-9]{0,2}"))) {
            System.err.println("usage: bin/soak [MINUTES]    from 1 to 999, and 15 if not given");
            System.exit(2);
        }
        int status = 1;
        try {
            status = run(Duration.ofMinutes(arguments.length == 0 ? 15 : Integer.parseInt(arguments[0]))) ? 0 : 1;
        } catch (IOException | InterruptedException | RuntimeException | AssertionError e) {
            e.printStackTrace(System.err);
        }
        System.exit(status);
    }

    /** DuckDB fills its memory limit with caches, so the limit is one that they reach early. */
    private static boolean run(Duration length) throws IOException, InterruptedException {
        String yaml = """
                users:
                  ada: {password: p, tenants: {file: owner, server: owner}}
                tenants:
                  file: {workers: {memory_limit: 256MB}}
                  server: {workers: {memory_limit: 256MB, max: 1}, catalog: %s}
                """.formatted(Postgres.shared().freshDatabase().catalogYaml());
        try (Gateway gateway = Gateway.configured(yaml).optimized().start()) {
            List<MixedLoad> loads = new ArrayList<>();
            List<Usage> usages = new ArrayList<>(List.of(new Usage("gateway", gateway.process())));
            for (String tenant : TENANTS) {
                Endpoint lake = gateway.endpoint(tenant, "ada", "p");
                MixedLoad load = new MixedLoad(lake);
                load.add(new Churn(load.lake())::step);
                loads.add(load);
                usages.add(new Usage("worker, " + tenant + " catalog", Workers.of(gateway, tenant)));
            }
            for (int i = 1; i <= SAMPLES; i++) {
                Thread.sleep(length.dividedBy(SAMPLES));
                StringBuilder line = new StringBuilder("%5d s %8d steps"
                        .formatted(
                                length.toSeconds() * i / SAMPLES,
                                loads.stream().mapToLong(MixedLoad::steps).sum()));
                for (Usage usage : usages) {
                    line.append("  |").append(usage.sample());
                }
                if (i % 4 == 0) {
                    System.out.println(line);
                }
            }
            System.out.printf(
                    "%n| Process | Measure | Middle third | Last third | Allowed | |%n|---|---|---|---|---|---|%n");
            usages.forEach(usage -> usage.rows().forEach(System.out::println));
            loads.forEach(load -> load.verify(Set.of()));
            System.out.println("\nEvery acknowledged commit is there once.");
            return usages.stream().noneMatch(Usage::grows);
        }
    }
}
