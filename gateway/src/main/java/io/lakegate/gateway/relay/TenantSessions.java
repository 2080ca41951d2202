package io.lakegate.gateway.relay;

import io.lakegate.config.Config;
import io.lakegate.gateway.net.Transport;
import io.lakegate.gateway.tenant.Tenants;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** What the sessions of one tenant share. It outlasts a reload, which may put another {@link Tenant} in its place. */
record TenantSessions(
        String name,
        Tenants tenants,
        Supplier<Config> config,
        Transport transport,
        RunQueue queue,
        SessionMeters meters,
        QueryLog log,
        AtomicBoolean paused,
        Sessions sessions) {

    Config.Limits limits() {
        return config.get().limits();
    }
}
