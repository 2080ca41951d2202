package io.lakegate.gateway;

import io.lakegate.gateway.tenant.Tenant;
import io.lakegate.gateway.tenant.TenantHook;
import java.util.List;

/** The one list of what takes part in a tenant's life, for the gateway and for commands. */
public final class TenantHooks {
    private TenantHooks() {}

    public static List<TenantHook> of(Tenant tenant) {
        return List.of();
    }
}
