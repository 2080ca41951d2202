package io.lakegate.it.bench;

import io.lakegate.it.harness.Gateway;
import java.util.UUID;

/** A further gateway, for a workload that needs another tenant than the {@link Stage}'s. */
final class OwnLake implements AutoCloseable {
    private final String password = UUID.randomUUID().toString();
    private final Gateway gateway;

    OwnLake(String tenantYaml) {
        gateway = Gateway.start("""
                users: {bench: {password: "%s", tenants: {bench: owner}}}
                tenants: {bench: %s}
                """.formatted(password, tenantYaml));
    }

    Gateway gateway() {
        return gateway;
    }

    Server server() {
        return new Server(Server.LAKEGATE, gateway.endpoint("bench", "bench", password), false);
    }

    @Override
    public void close() {
        gateway.close();
    }
}
