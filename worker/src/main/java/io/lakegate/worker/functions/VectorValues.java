package io.lakegate.worker.functions;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.output.ByteForms;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.ScalarFunctions;
import io.lakegate.worker.engine.Vector;
import io.lakegate.worker.engine.WritableVector;
import io.lakegate.worker.load.EngineForms;
import io.lakegate.worker.sql.builtin.number.NumericMath;
import io.lakegate.worker.sql.rules.Vectors;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Single values, between DuckDB's vectors and Java. */
final class VectorValues {

    private VectorValues() {}

    static Datum argument(ScalarFunctions.Batch batch, int index, int row) {
        return read(batch.types().get(index), batch.arguments().get(index), row);
    }

    static Datum read(DuckType type, Vector vector, int row) {
        if (type.id() == DuckType.Id.SQLNULL || vector.isNull(row)) {
            return Datum.NULL;
        }
        return switch (type) {
            case DuckType.Scalar scalar -> scalar(scalar.id(), vector, row);
            case DuckType.Decimal decimal ->
                new Datum.Numeric(
                        switch (decimal.storage()) {
                            case SMALLINT -> BigDecimal.valueOf(vector.getShort(row), decimal.scale());
                            case INTEGER -> BigDecimal.valueOf(vector.getInt(row), decimal.scale());
                            case BIGINT -> BigDecimal.valueOf(vector.getLong(row), decimal.scale());
                            default -> new BigDecimal(vector.getHugeInteger(row), decimal.scale());
                        });
            case DuckType.ListOf(DuckType element) -> {
                int length = vector.listLength(row);
                int first = vector.listOffset(row);
                Vector children = vector.listElements();
                List<Datum> elements = new ArrayList<>(length);
                for (int i = 0; i < length; i++) {
                    elements.add(read(element, children, first + i));
                }
                yield new Datum.Array(elements);
            }
            case DuckType.Struct(List<DuckType.Field> fields) -> {
                List<Datum> values = new ArrayList<>();
                fields.forEach(field -> values.add(read(field.type(), vector.field(values.size()), row)));
                yield new Datum.Array(values);
            }
            case DuckType.ArrayOf _, DuckType.Enumeration _, DuckType.MapOf _, DuckType.Union _ ->
                throw unreadable(type.id());
        };
    }

    private static Datum scalar(DuckType.Id id, Vector vector, int row) {
        return switch (id) {
            case BOOLEAN -> new Datum.Bool(vector.getByte(row) != 0);
            case TINYINT -> new Datum.Int(vector.getByte(row));
            case UTINYINT -> new Datum.Int(Byte.toUnsignedInt(vector.getByte(row)));
            case SMALLINT -> new Datum.Int(vector.getShort(row));
            case USMALLINT -> new Datum.Int(Short.toUnsignedInt(vector.getShort(row)));
            case INTEGER -> new Datum.Int(vector.getInt(row));
            case UINTEGER -> new Datum.Int(Integer.toUnsignedLong(vector.getInt(row)));
            case BIGINT -> new Datum.Int(vector.getLong(row));
            case UBIGINT -> new Datum.Numeric(new BigDecimal(Long.toUnsignedString(vector.getLong(row))));
            case HUGEINT -> new Datum.Numeric(new BigDecimal(vector.getHugeInteger(row)));
            case FLOAT -> new Datum.Real(vector.getFloat(row));
            case DOUBLE -> new Datum.Real(vector.getDouble(row));
            case VARCHAR -> new Datum.Text(vector.getString(row));
            case BLOB -> Datum.Bytes.of(vector.getBytes(row));
            case BIT -> {
                byte[] bytes = vector.getBytes(row);
                WireBuffer digits = new WireBuffer();
                ByteForms.bitText(digits, bytes, 8 + bytes[0], (bytes.length - 1) * 8L - bytes[0]);
                yield new Datum.Text(digits.toString());
            }
            case DATE -> EngineForms.readDate(vector.getInt(row));
            case TIME -> new Datum.Time(vector.getLong(row));
            case TIME_TZ -> EngineForms.readTimeWithZone(vector.getLong(row));
            case TIMESTAMP, TIMESTAMP_TZ -> EngineForms.readTimestamp(vector.getLong(row));
            case TIMESTAMP_S -> EngineForms.readTimestamp(Math.multiplyExact(vector.getLong(row), 1_000_000));
            case TIMESTAMP_MS -> EngineForms.readTimestamp(Math.multiplyExact(vector.getLong(row), 1000));
            case TIMESTAMP_NS -> EngineForms.readTimestamp(Math.floorDiv(vector.getLong(row), 1000));
            case INTERVAL ->
                new Datum.Interval((int) vector.getLow(row), (int) (vector.getLow(row) >> 32), vector.getHigh(row));
            // DuckDB flips the top bit, so that UUIDs sort as signed numbers.
            case UUID -> new Datum.Uuid(new UUID(vector.getHigh(row) ^ Long.MIN_VALUE, vector.getLow(row)));
            default -> throw unreadable(id);
        };
    }

    private static SqlException unreadable(DuckType.Id id) {
        return SqlState.FEATURE_NOT_SUPPORTED.error("this function does not take DuckDB's type " + id);
    }

    /** Each type takes only its own kind of value, since a wrong one would be read as pointers. */
    static void write(@Nullable Object result, DuckType type, WritableVector vector, int row) {
        if (result instanceof String text && type.id() == DuckType.Id.VARCHAR) {
            byte[] bytes = text.getBytes(UTF_8);
            vector.setBytes(row, bytes, 0, bytes.length);
        } else {
            writePlain(result instanceof Datum ? plain(result) : result, type, vector, row);
        }
    }

    private static void writePlain(@Nullable Object value, DuckType type, WritableVector vector, int row) {
        if (value == null) {
            vector.setNull(row);
            return;
        }
        if (value instanceof List<?> != type instanceof DuckType.ListOf) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error(
                    "an array with another number of dimensions than its type declares is not supported");
        }
        if (type instanceof DuckType.ListOf list) {
            List<?> elements = (List<?>) value;
            int first = vector.startList(row, elements.size());
            for (int i = 0; i < elements.size(); i++) {
                write(elements.get(i), list.element(), vector.child(0), first + i);
            }
            return;
        }
        switch (type.id()) {
            case BOOLEAN -> vector.setInteger(row, (Boolean) value ? 1 : 0);
            case BIGINT -> vector.setInteger(row, ((Number) value).longValue());
            case DOUBLE -> vector.setInteger(row, Double.doubleToRawLongBits(((Number) value).doubleValue()));
            case DATE -> vector.setInteger(row, EngineForms.date(((Datum.Date) value).days()));
            case TIME -> vector.setInteger(row, ((Datum.Time) value).micros());
            case TIME_TZ -> vector.setInteger(row, EngineForms.timeWithZone((Datum.TimeWithZone) value));
            case TIMESTAMP, TIMESTAMP_TZ ->
                vector.setInteger(row, EngineForms.timestamp(((Datum.Timestamp) value).micros()));
            case INTERVAL -> {
                Datum.Interval interval = (Datum.Interval) value;
                long monthsAndDays = (long) interval.days() << 32 | Integer.toUnsignedLong(interval.months());
                vector.setPair(row, monthsAndDays, interval.micros());
            }
            case VARCHAR, BLOB -> {
                byte[] bytes = type.id() == DuckType.Id.BLOB
                        ? (byte[]) value
                        : (value instanceof BigDecimal number
                                        ? NumericMath.limited(number).toPlainString()
                                        : value.toString())
                                .getBytes(UTF_8);
                vector.setBytes(row, bytes, 0, bytes.length);
            }
            default -> throw Vectors.mismatch();
        }
    }

    private static @Nullable Object plain(Object result) {
        return switch (result) {
            case Datum.Null _ -> null;
            case Datum.Bool bool -> bool.value();
            case Datum.Int number -> number.value();
            case Datum.Real number -> number.value();
            case Datum.Numeric number -> number.value();
            case Datum.Text text -> text.value();
            case Datum.Bytes bytes -> bytes.array();
            case Datum.Uuid uuid -> uuid.value();
            case Datum.Array array -> array.elements();
            default -> result;
        };
    }
}
