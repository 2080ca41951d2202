package io.lakegate.it.tenant;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.WireClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** A gateway with a tenant for each test, so that tests can break tenants and still share the process. */
record TenantGateway(Gateway process) implements AutoCloseable {
    static TenantGateway start(String otherKeys, Map<String, String> tenants) {
        Product.installExtensions();
        return new TenantGateway(Gateway.start("%s\nusers: {u: {password: p, tenants: {%s}}}\ntenants: {%s}"
                .formatted(
                        otherKeys,
                        tenants.keySet().stream().map(name -> name + ": owner").collect(joining(", ")),
                        tenants.entrySet().stream()
                                .map(tenant -> tenant.getKey() + ": {" + tenant.getValue() + "}")
                                .collect(joining(", ")))));
    }

    static void eventually(Callable<Boolean> condition) {
        await().atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(50))
                .until(condition);
    }

    Endpoint tenant(String name) {
        return process.endpoint(name, "u", "p");
    }

    CompletableFuture<WireClient> loginLater(String tenant) {
        return CompletableFuture.supplyAsync(() -> tenant(tenant).wire(), Thread::startVirtualThread);
    }

    Backend.ErrorResponse refusal(String tenant) {
        try (WireClient client = WireClient.open(tenant(tenant))) {
            return client.login().error();
        }
    }

    /** The sum of a tenant's series with this name. */
    int metric(String name, String tenant) {
        return process.adminGet("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith("lakegate_" + name + "{") && line.contains("tenant=\"" + tenant + "\""))
                .mapToInt(line -> (int) Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    /** The tenant's workers that have become ready and still run, oldest first. */
    List<ProcessHandle> workers(String tenant) {
        return Pattern.compile("tenant " + tenant + ": worker (\\d+) is ready")
                .matcher(process.log())
                .results()
                .flatMap(match -> ProcessHandle.of(Long.parseLong(match.group(1))).stream())
                .filter(process.workers()::contains)
                .toList();
    }

    @Override
    public void close() {
        process.close();
    }
}
