package io.lakegate.worker.sql.change;

import io.lakegate.protocol.value.input.Datum;

/** An inserted value that needs no computing. */
public sealed interface Cell {
    record Parameter(int number) implements Cell {}

    record Constant(Datum value) implements Cell {}
}
