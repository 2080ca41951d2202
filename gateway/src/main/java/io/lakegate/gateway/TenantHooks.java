package io.lakegate.gateway;

import io.lakegate.config.Catalog;
import io.lakegate.gateway.pool.WorkerProcess;
import io.lakegate.gateway.sync.CatalogSync;
import io.lakegate.gateway.tenant.Tenant;
import io.lakegate.gateway.tenant.TenantHook;
import io.lakegate.gateway.upkeep.CatalogIndexes;
import io.lakegate.gateway.upkeep.CheckpointSchedule;
import io.lakegate.protocol.link.ControlReply;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The one list of what takes part in a tenant's life, for the gateway and for commands. */
public final class TenantHooks {
    private TenantHooks() {}

    /** A command does no upkeep in the background. */
    public static List<TenantHook> of(Tenant tenant) {
        return sync(tenant, new SimpleMeterRegistry());
    }

    /** @param changeLogin is bound to the tenant, so a worker reaches no other's logins */
    static List<TenantHook> inGateway(
            Tenant tenant, MeterRegistry registry, Function<ControlReply.Question, String> changeLogin) {
        List<TenantHook> hooks = new ArrayList<>();
        hooks.add(new TenantHook() {
            @Override
            public void opened(WorkerProcess worker) {
                worker.answerLogins(changeLogin);
            }
        });
        hooks.add(new CheckpointSchedule(tenant, registry));
        hooks.addAll(sync(tenant, registry));
        if (tenant.config().catalog() instanceof Catalog.Postgres server) {
            hooks.add(new CatalogIndexes(tenant.name(), server));
        }
        return hooks;
    }

    private static List<TenantHook> sync(Tenant tenant, MeterRegistry registry) {
        return tenant.config().catalog() instanceof Catalog.DuckDb(Path file, Catalog.Sync target) && target != null
                ? List.of(new CatalogSync(tenant, file, target, CheckpointSchedule.recordBeside(file), registry))
                : List.of();
    }
}
