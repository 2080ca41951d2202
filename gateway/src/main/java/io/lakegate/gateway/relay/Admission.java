package io.lakegate.gateway.relay;

import io.lakegate.config.Role;
import java.util.Map;

/** Who has logged in, to which tenant, and with what settings. */
public record Admission(String user, String tenant, Role role, Map<String, String> settings) {}
