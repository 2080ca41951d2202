package io.lakegate.protocol.value.input;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;

/** A value that has been read, in PostgreSQL's own units. */
public sealed interface Datum {
    Datum NULL = new Null();

    record Null() implements Datum {}

    record Bool(boolean value) implements Datum {}

    record Int(long value) implements Datum {}

    /** A float, or else a numeric that is NaN or infinite. */
    record Real(double value) implements Datum {}

    record Numeric(BigDecimal value) implements Datum {}

    /** Also JSON, and a bit string as its zeros and ones. */
    record Text(String value) implements Datum {}

    /** The buffer wraps a whole array. */
    record Bytes(ByteBuffer value) implements Datum {
        public static Bytes of(byte[] bytes) {
            return new Bytes(ByteBuffer.wrap(bytes));
        }

        @SuppressWarnings("ByteBufferBackingArray")
        public byte[] array() {
            return value.array();
        }
    }

    /** Days since 2000-01-01. The ends of the range of int are the infinities. */
    record Date(int days) implements Datum {}

    record Time(long micros) implements Datum {}

    /** The offset is positive east of Greenwich. */
    record TimeWithZone(long micros, int offsetSeconds) implements Datum {}

    /** Microseconds since 2000-01-01, in UTC for a timestamptz. The ends of the range of long are the infinities. */
    record Timestamp(long micros) implements Datum {}

    record Interval(int months, int days, long micros) implements Datum {}

    record Uuid(UUID value) implements Datum {}

    /** With several dimensions, the elements are arrays themselves, all of one shape. */
    record Array(List<Datum> elements) implements Datum {
        public int dimensions() {
            return !elements.isEmpty() && elements.getFirst() instanceof Array inner ? 1 + inner.dimensions() : 1;
        }
    }
}
