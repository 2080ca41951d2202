package io.lakegate.gateway.operate;

/** What can be listed. The name is the word after SHOW, and the last part of the route. */
public enum Subject {
    TENANTS,
    WORKERS,
    SESSIONS,
    QUERIES,
    STATS,
    CONFIG
}
