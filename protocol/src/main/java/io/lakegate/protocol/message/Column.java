package io.lakegate.protocol.message;

import io.lakegate.protocol.value.PgType;

/** One column of a result, as a client sees it. */
public record Column(String name, PgType type) {}
