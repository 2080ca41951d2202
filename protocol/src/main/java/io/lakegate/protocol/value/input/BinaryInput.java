package io.lakegate.protocol.value.input;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/** Reads the binary form of a value of any type. Bytes that are left over are the caller's to refuse. */
public final class BinaryInput {
    private static final int JSONB_VERSION = 1;

    private BinaryInput() {}

    public static Datum read(PgType type, WireReader in) {
        if (type.array()) {
            return array(type.element(), in, bytes -> element(type.element(), bytes));
        }
        if (CatalogInput.reads(type.base())) {
            return CatalogInput.read(type.base(), in);
        }
        return switch (type.base().storedAs()) {
            case BOOL -> new Datum.Bool(singleByte(in) != 0);
            case INT2 -> new Datum.Int((short) in.readUnsignedShort());
            case INT4 -> new Datum.Int(in.readInt());
            case INT8 -> new Datum.Int(in.readLong());
            case OID -> new Datum.Int(Integer.toUnsignedLong(in.readInt()));
            case FLOAT4 -> new Datum.Real(Float.intBitsToFloat(in.readInt()));
            case FLOAT8 -> new Datum.Real(Double.longBitsToDouble(in.readLong()));
            case NUMERIC -> NumericInput.read(in, type.modifier());
            case TEXT, UNKNOWN, VARCHAR, BPCHAR, NAME, JSON -> text(type, in);
            case JSONB -> {
                int version = singleByte(in);
                if (version != JSONB_VERSION) {
                    throw malformed("unsupported jsonb version number " + version);
                }
                yield text(type, in);
            }
            case RECORD -> throw TextInput.anonymousRecord();
            case CHAR -> new Datum.Text(StringInput.singleByte(singleByte(in)));
            case VARBIT -> bits(in);
            case BYTEA -> Datum.Bytes.of(in.readBytes(in.remaining()));
            case UUID -> new Datum.Uuid(new UUID(in.readLong(), in.readLong()));
            case DATE -> new Datum.Date(date(in.readInt()));
            case TIME -> new Datum.Time(time(in.readLong()));
            case TIMETZ -> new Datum.TimeWithZone(time(in.readLong()), offset(in.readInt()));
            case TIMESTAMP, TIMESTAMPTZ -> new Datum.Timestamp(timestamp(in.readLong()));
            case INTERVAL -> {
                long micros = in.readLong();
                int days = in.readInt();
                yield new Datum.Interval(in.readInt(), days, micros);
            }
            default -> throw new IllegalArgumentException("no input for " + type.sqlName());
        };
    }

    /** The number of dimensions, a has-nulls flag, the element's OID, each length and lower bound, the elements. */
    public static Datum.Array array(PgType elementType, WireReader in, Function<byte[], Datum> element) {
        return array(elementType, 1, in, element);
    }

    static Datum.Array array(PgType elementType, int first, WireReader in, Function<byte[], Datum> element) {
        int dimensions = in.readInt();
        if (dimensions < 0) {
            throw malformed("invalid number of dimensions: " + dimensions);
        }
        ArrayLiteral.checkDimensions(dimensions);
        if ((in.readInt() & ~1) != 0) {
            throw malformed("invalid array flags");
        }
        int oid = in.readInt();
        if (oid != elementType.oid()) {
            String name = PgType.withOid(oid).map(PgType::sqlName).orElse("???");
            throw new SqlException(
                    SqlState.DATATYPE_MISMATCH,
                    "binary data has array element type %d (%s) instead of expected %d (%s)"
                            .formatted(oid, name, elementType.oid(), elementType.sqlName()));
        }
        int[] lengths = new int[dimensions];
        boolean empty = dimensions == 0;
        for (int i = 0; i < dimensions; i++) {
            lengths[i] = in.readInt();
            int lowerBound = in.readInt();
            if (lengths[i] < 0) {
                throw malformed("invalid array length: " + lengths[i]);
            }
            empty |= lengths[i] == 0;
            if (!empty && lowerBound != first) {
                ArrayLiteral.checkLowerBound(lowerBound);
            }
        }
        return empty ? new Datum.Array(List.of()) : slice(lengths, 0, in, element);
    }

    private static Datum.Array slice(int[] lengths, int depth, WireReader in, Function<byte[], Datum> element) {
        List<Datum> elements = new ArrayList<>();
        for (int i = 0; i < lengths[depth]; i++) {
            if (depth + 1 < lengths.length) {
                elements.add(slice(lengths, depth + 1, in, element));
                continue;
            }
            int size = in.readInt();
            if (size < -1 || size > in.remaining()) {
                throw malformed("insufficient data left in message");
            }
            elements.add(size == -1 ? Datum.NULL : element.apply(in.readBytes(size)));
        }
        return new Datum.Array(elements);
    }

    static Datum element(PgType type, byte[] bytes) {
        WireReader in = new WireReader(ByteBuffer.wrap(bytes));
        Datum value = read(type, in);
        if (in.remaining() > 0) {
            throw malformed("improper binary format in array element");
        }
        return value;
    }

    private static byte singleByte(WireReader in) {
        if (in.remaining() == 0) {
            throw new SqlException(SqlState.PROTOCOL_VIOLATION, "no data left in message");
        }
        return in.readByte();
    }

    static Datum text(PgType type, WireReader in) {
        byte[] bytes = in.readBytes(in.remaining());
        Utf8.check(bytes, 0, bytes.length);
        return TextInput.parse(type, bytes, 0, bytes.length, ValueStyle.DEFAULT);
    }

    private static Datum bits(WireReader in) {
        int length = in.readInt();
        if (length < 0) {
            throw malformed("invalid length in external bit string");
        }
        byte[] bytes = in.readBytes(Math.ceilDiv(length, 8));
        StringBuilder bits = new StringBuilder(length);
        for (int i = 0; i < length; i++) {
            bits.append(bytes[i / 8] >> (7 - i % 8) & 1);
        }
        return new Datum.Text(bits.toString());
    }

    public static int date(int days) {
        if (days != Integer.MIN_VALUE && days != Integer.MAX_VALUE && !Calendar.holdsDate(days)) {
            throw new SqlException(SqlState.DATETIME_FIELD_OVERFLOW, "date out of range");
        }
        return days;
    }

    public static long timestamp(long micros) {
        if (micros != Long.MIN_VALUE && micros != Long.MAX_VALUE && !Calendar.holdsTimestamp(micros)) {
            throw new SqlException(SqlState.DATETIME_FIELD_OVERFLOW, "timestamp out of range");
        }
        return micros;
    }

    private static long time(long micros) {
        if (micros < 0 || micros > Calendar.DAY) {
            throw new SqlException(SqlState.DATETIME_FIELD_OVERFLOW, "time out of range");
        }
        return micros;
    }

    private static int offset(int secondsWest) {
        if (secondsWest <= -Zones.OFFSET_LIMIT || secondsWest >= Zones.OFFSET_LIMIT) {
            throw new SqlException(
                    SqlState.INVALID_TIME_ZONE_DISPLACEMENT_VALUE, "time zone displacement out of range");
        }
        return -secondsWest;
    }

    public static SqlException malformed(String message) {
        return new SqlException(SqlState.INVALID_BINARY_REPRESENTATION, message);
    }
}
