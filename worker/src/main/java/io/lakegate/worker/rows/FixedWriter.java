package io.lakegate.worker.rows;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.output.BinaryForms;
import io.lakegate.protocol.value.output.ByteForms;
import io.lakegate.protocol.value.output.DateTimeText;
import io.lakegate.protocol.value.output.Digits;
import io.lakegate.protocol.value.output.FloatText;
import io.lakegate.protocol.value.output.IntervalText;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Vector;
import java.time.zone.ZoneRules;

/** The types of fixed size other than integers and decimals. */
final class FixedWriter implements ValueWriter {
    /** A TIMETZ keeps this less its offset in its low 24 bits, and its microseconds above them. */
    private static final int LARGEST_OFFSET = 16 * 3600 - 1;

    private final DuckType.Id id;
    private final boolean text;
    private final ValueStyle style;
    private final ZoneRules zone;
    private final boolean json;

    /** With {@code json}, timestamps take the form that they have inside a JSON string. */
    FixedWriter(DuckType.Id id, Format format, ValueStyle style, boolean json) {
        this.id = id;
        this.style = style;
        this.json = json;
        text = format == Format.TEXT;
        zone = style.zone().getRules();
    }

    /** The most bytes that one value touches. */
    int room() {
        return id == DuckType.Id.DATE || id == DuckType.Id.BOOLEAN || !text ? DateTimeText.DATE_ROOM : Digits.ROOM;
    }

    @Override
    public void write(Vector values, int row, WireBuffer out) {
        out.resize(put(values, row, out.reserve(room()), out.size()));
    }

    void putAll(Vector values, Batch batch, byte[] out) {
        int from = batch.from();
        int count = batch.count();
        int[] starts = batch.starts();
        int[] ends = batch.ends();
        if (id == DuckType.Id.DATE && text) {
            for (int i = 0; i < count; i++) {
                ends[i] = values.isNull(from + i) ? 0 : DateTimeText.date(out, starts[i], values.getInt(from + i));
            }
            return;
        }
        for (int i = 0; i < count; i++) {
            ends[i] = values.isNull(from + i) ? 0 : put(values, from + i, out, starts[i]);
        }
    }

    private int put(Vector values, int row, byte[] out, int at) {
        return text ? putText(values, row, out, at) : putBinary(values, row, out, at);
    }

    private int putText(Vector values, int row, byte[] out, int at) {
        return switch (id) {
            case BOOLEAN -> Digits.ascii(out, at, values.getByte(row) != 0 ? "t" : "f");
            case FLOAT -> FloatText.float4(out, at, values.getFloat(row), style.extraFloatDigits());
            case DOUBLE -> FloatText.float8(out, at, values.getDouble(row), style.extraFloatDigits());
            case DATE -> DateTimeText.date(out, at, values.getInt(row));
            case TIME, TIME_NS -> DateTimeText.time(out, at, micros(values, row));
            case TIME_TZ -> DateTimeText.timetz(out, at, values.getLong(row) >>> 24, offset(values, row));
            case TIMESTAMP, TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP_NS ->
                DateTimeText.timestamp(out, at, micros(values, row), json);
            case TIMESTAMP_TZ -> DateTimeText.timestamptz(out, at, values.getLong(row), zone, json);
            case INTERVAL ->
                IntervalText.interval(
                        out, at, months(values, row), days(values, row), values.getHigh(row), style.intervalStyle());
            case UUID -> ByteForms.uuidText(out, at, uuidHigh(values, row), values.getLow(row));
            default -> throw new IllegalStateException(id + " has no fixed size");
        };
    }

    private int putBinary(Vector values, int row, byte[] out, int at) {
        return switch (id) {
            case BOOLEAN -> {
                out[at] = (byte) (values.getByte(row) != 0 ? 1 : 0);
                yield at + 1;
            }
            case FLOAT -> BinaryForms.int4(out, at, values.getInt(row));
            case DOUBLE -> BinaryForms.int8(out, at, values.getLong(row));
            case DATE -> BinaryForms.date(out, at, values.getInt(row));
            case TIME, TIME_NS -> BinaryForms.int8(out, at, micros(values, row));
            case TIME_TZ -> BinaryForms.timetz(out, at, values.getLong(row) >>> 24, offset(values, row));
            case TIMESTAMP, TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP_NS, TIMESTAMP_TZ ->
                BinaryForms.timestamp(out, at, micros(values, row));
            case INTERVAL -> BinaryForms.interval(out, at, months(values, row), days(values, row), values.getHigh(row));
            case UUID -> BinaryForms.int8(out, BinaryForms.int8(out, at, uuidHigh(values, row)), values.getLow(row));
            default -> throw new IllegalStateException(id + " has no fixed size");
        };
    }

    private long micros(Vector values, int row) {
        long value = values.getLong(row);
        if (DateTimeText.isInfinite(value)) {
            return value;
        }
        return switch (id) {
            case TIMESTAMP_S -> scaled(value, 1_000_000);
            case TIMESTAMP_MS -> scaled(value, 1000);
            case TIMESTAMP_NS, TIME_NS -> Math.floorDiv(value, 1000);
            default -> value;
        };
    }

    private static long scaled(long value, long factor) {
        if (Math.abs(value) > Long.MAX_VALUE / factor) {
            throw SqlState.DATETIME_FIELD_OVERFLOW.error("timestamp out of range");
        }
        return value * factor;
    }

    private static int offset(Vector values, int row) {
        return LARGEST_OFFSET - (int) (values.getLong(row) & 0xFFFFFF);
    }

    private static int months(Vector values, int row) {
        return (int) values.getLow(row);
    }

    private static int days(Vector values, int row) {
        return (int) (values.getLow(row) >> 32);
    }

    /** DuckDB flips the first bit, so that UUIDs sort as signed integers. */
    private static long uuidHigh(Vector values, int row) {
        return values.getHigh(row) ^ Long.MIN_VALUE;
    }
}
