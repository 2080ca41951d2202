package io.lakegate.config;

import java.nio.file.Path;
import java.util.List;

/**
 * What the operator lets a tenant's workers reach, beyond what follows from its catalog and stores.
 *
 * @param environment the names of the gateway's variables that its workers get
 */
public record Sandbox(
        boolean enabled,
        List<Path> read,
        List<Path> write,
        List<Integer> ports,
        boolean anyPort,
        List<String> environment) {}
