package io.lakegate.worker.sql.change;

import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.schema.Relation;

/** An inserted value that needs no query. */
public sealed interface InsertValue {
    record Parameter(int number) implements InsertValue {}

    record Constant(Datum value) implements InsertValue {}

    /** The sequence's next value, which is sure to fit the column. */
    record Next(Relation sequence) implements InsertValue {}

    /** The start of the transaction. */
    record Now() implements InsertValue {}
}
