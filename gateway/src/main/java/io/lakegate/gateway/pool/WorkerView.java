package io.lakegate.gateway.pool;

import java.time.Instant;

/** A worker at one moment. Its state is serving, draining or stopping. */
public record WorkerView(WorkerProcess process, String pool, String state, int sessions, Instant started) {}
