package io.lakegate.worker.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.BinaryInput;
import io.lakegate.protocol.value.input.DateTimeInput;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.FloatInput;
import io.lakegate.protocol.value.input.IntegerInput;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.protocol.value.input.NumericInput;
import io.lakegate.protocol.value.input.TextInput;
import io.lakegate.protocol.value.input.Utf8;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.WritableVector;
import io.lakegate.worker.sql.types.NeededDigits;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Writes values that are not nested. The common types go from bytes to the vector with no object between. */
final class ScalarWriter implements CellWriter {
    /** A plain numeric has more digits than its vector has room for. */
    static final class NoRoom extends RuntimeException {
        private static final long serialVersionUID = 1;

        private NoRoom() {
            super(null, null, false, false);
        }
    }

    private final ScalarRules rules;
    private final ValueStyle style;
    /** The type whose short cut may be taken. UNKNOWN has none. */
    private final BaseType direct;

    /** Whether it is for a plain numeric, which is written as a decimal or as text, and never rounded. */
    private final boolean isExact;

    private final int precision;
    private final int scale;

    ScalarWriter(ScalarRules rules, ValueStyle style) {
        this.rules = rules;
        this.style = style;
        PgType type = rules.clientType();
        DuckType.Decimal decimal = rules.vectorType() instanceof DuckType.Decimal own ? own : null;
        isExact = rules.narrowing() == null && SqlType.of(type).isPlainNumeric();
        direct = rules.narrowing() == null && !(isExact && decimal == null) ? type.base() : BaseType.UNKNOWN;
        precision = decimal == null ? 0 : decimal.precision();
        scale = decimal == null ? 0 : decimal.scale();
    }

    @Override
    public DuckType vectorType() {
        return rules.vectorType();
    }

    @Override
    public PgType clientType() {
        return rules.clientType();
    }

    @Override
    public void writeText(WritableVector vector, int row, byte[] bytes, int from, int to) {
        switch (direct) {
            case TEXT -> vector.setBytes(row, bytes, from, to);
            case VARCHAR -> writeVarchar(vector, row, bytes, from, to);
            case BOOL -> vector.setInteger(row, TextInput.bool(bytes, from, to) ? 1 : 0);
            case INT2, INT4, INT8 -> {
                long min = -1L << (direct.length() * Byte.SIZE - 1);
                vector.setInteger(row, IntegerInput.parse(bytes, from, to, min, ~min, direct.sqlName()));
            }
            case FLOAT4 -> vector.setInteger(row, Float.floatToRawIntBits(FloatInput.parseFloat(bytes, from, to)));
            case FLOAT8 -> vector.setInteger(row, Double.doubleToRawLongBits(FloatInput.parseDouble(bytes, from, to)));
            case NUMERIC -> {
                long unscaled = NumericInput.unscaled(bytes, from, to, precision, scale);
                if (unscaled == NumericInput.NOT_PLAIN) {
                    write(vector, row, TextInput.parse(clientType(), bytes, from, to, style));
                } else {
                    vector.setInteger(row, unscaled);
                }
            }
            case DATE -> vector.setInteger(row, EngineForms.date(DateTimeInput.date(bytes, from, to, style)));
            case TIME -> vector.setInteger(row, DateTimeInput.time(bytes, from, to, style));
            case TIMESTAMP ->
                vector.setInteger(row, EngineForms.timestamp(DateTimeInput.timestamp(bytes, from, to, style)));
            case TIMESTAMPTZ ->
                vector.setInteger(row, EngineForms.timestamp(DateTimeInput.timestampWithZone(bytes, from, to, style)));
            default -> write(vector, row, TextInput.parse(clientType(), bytes, from, to, style));
        }
    }

    @Override
    public void writeBinary(WritableVector vector, int row, byte[] bytes, int from, int to) {
        // A field of the wrong size takes the general path, which has the error for it.
        switch (direct.length() == -1 || direct.length() == to - from ? direct : BaseType.UNKNOWN) {
            case TEXT -> {
                Utf8.check(bytes, from, to);
                vector.setBytes(row, bytes, from, to);
            }
            case VARCHAR -> {
                Utf8.check(bytes, from, to);
                writeVarchar(vector, row, bytes, from, to);
            }
            case BYTEA -> vector.setBytes(row, bytes, from, to);
            case BOOL -> vector.setInteger(row, bytes[from] == 0 ? 0 : 1);
            case INT2, INT4, INT8, FLOAT4, FLOAT8 -> vector.setInteger(row, bigEndian(bytes, from, to));
            case NUMERIC -> {
                long unscaled = NumericInput.unscaledBinary(bytes, from, to, precision, scale);
                if (unscaled == NumericInput.NOT_PLAIN) {
                    write(vector, row, CellWriter.readBinary(clientType(), bytes, from, to));
                } else {
                    vector.setInteger(row, unscaled);
                }
            }
            case DATE -> vector.setInteger(row, EngineForms.date(BinaryInput.date((int) bigEndian(bytes, from, to))));
            case TIMESTAMP, TIMESTAMPTZ ->
                vector.setInteger(row, EngineForms.timestamp(BinaryInput.timestamp(bigEndian(bytes, from, to))));
            default -> write(vector, row, CellWriter.readBinary(clientType(), bytes, from, to));
        }
    }

    /** A value has no more characters than bytes, so most need no counting. */
    private void writeVarchar(WritableVector vector, int row, byte[] bytes, int from, int to) {
        int modifier = clientType().modifier();
        if (modifier == PgType.NO_MODIFIER || to - from <= modifier - Integer.BYTES) {
            vector.setBytes(row, bytes, from, to);
        } else {
            write(vector, row, TextInput.parse(clientType(), bytes, from, to, style));
        }
    }

    private static long bigEndian(byte[] bytes, int from, int to) {
        long value = 0;
        for (int at = from; at < to; at++) {
            value = value << 8 | (bytes[at] & 0xff);
        }
        return value;
    }

    @Override
    public void writeJson(WritableVector vector, int row, JsonValue value) {
        boolean holdsJson = direct == BaseType.JSON || direct == BaseType.JSONB;
        String written = switch (value) {
            case JsonValue.Text(String text) when !holdsJson -> text;
            case JsonValue.Literal(String text) -> text;
            default -> value.toJsonb();
        };
        writeText(vector, row, written);
    }

    private void write(WritableVector vector, int row, Datum value) {
        if (isExact && value instanceof Datum.Numeric(BigDecimal number)) {
            writeExact(vector, row, number);
            return;
        }
        UnaryOperator<Datum> narrowing = rules.narrowing();
        store(vector, row, narrowing == null ? value : narrowing.apply(value));
    }

    private void writeExact(WritableVector vector, int row, BigDecimal number) {
        if (direct != BaseType.NUMERIC) {
            writeBytes(vector, row, number.toPlainString().getBytes(UTF_8));
        } else if ((number.scale() <= scale && number.precision() - number.scale() <= precision - scale)
                || NeededDigits.of(number).fit(scale)) {
            store(vector, row, number.setScale(scale, RoundingMode.UNNECESSARY));
        } else {
            throw new NoRoom();
        }
    }

    /** For a value that is no float, and that has the vector's type and scale. */
    static void store(WritableVector vector, int row, Datum value) {
        switch (value) {
            case Datum.Bool(boolean truth) -> vector.setInteger(row, truth ? 1 : 0);
            case Datum.Int(long number) -> vector.setInteger(row, number);
            // Floats always take the short cut.
            case Datum.Real(double nonFinite) -> throw EngineForms.nonFiniteNumeric(nonFinite);
            case Datum.Numeric(BigDecimal number) -> store(vector, row, number);
            case Datum.Text(String text) -> writeBytes(vector, row, text.getBytes(UTF_8));
            case Datum.Bytes bytes -> writeBytes(vector, row, bytes.array());
            case Datum.Date(int days) -> vector.setInteger(row, EngineForms.date(days));
            case Datum.Time(long micros) -> vector.setInteger(row, micros);
            case Datum.TimeWithZone time -> vector.setInteger(row, EngineForms.timeWithZone(time));
            case Datum.Timestamp(long micros) -> vector.setInteger(row, EngineForms.timestamp(micros));
            case Datum.Interval(int months, int days, long micros) ->
                vector.setPair(row, (long) days << 32 | Integer.toUnsignedLong(months), micros);
            // DuckDB flips the top bit, so that UUIDs sort as signed numbers.
            case Datum.Uuid(UUID uuid) ->
                vector.setPair(row, uuid.getLeastSignificantBits(), uuid.getMostSignificantBits() ^ Long.MIN_VALUE);
            case Datum.Null _, Datum.Array _ -> throw new IllegalArgumentException("not a scalar");
        }
    }

    static void store(WritableVector vector, int row, BigDecimal number) {
        BigInteger unscaled = number.unscaledValue();
        long low = unscaled.longValue();
        if (unscaled.bitLength() < Long.SIZE) {
            vector.setInteger(row, low);
        } else {
            vector.setPair(row, low, unscaled.shiftRight(Long.SIZE).longValue());
        }
    }

    private static void writeBytes(WritableVector vector, int row, byte[] bytes) {
        vector.setBytes(row, bytes, 0, bytes.length);
    }
}
