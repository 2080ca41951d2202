package io.lakegate.gateway.relay;

import io.lakegate.config.Config;
import io.lakegate.gateway.net.Transport;
import io.lakegate.gateway.tenant.Tenant;

/** What the sessions of one tenant share. */
record Home(Tenant tenant, RunQueue queue, SessionMeters meters, Config.Limits limits, Transport transport) {}
