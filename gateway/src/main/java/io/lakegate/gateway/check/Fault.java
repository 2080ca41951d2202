package io.lakegate.gateway.check;

/** What is wrong with a key, whose path starts from the tenant's section. */
public record Fault(String key, String reason) {}
