package io.lakegate.worker.sql.builtin.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.output.ByteForms;
import io.lakegate.protocol.value.output.DateTimeText;
import io.lakegate.protocol.value.output.FloatText;
import io.lakegate.protocol.value.output.IntervalText;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;

/**
 * How a value of some SQL type is written as JSON. A Java function sees values without their types, so it is also given
 * their shape as text: a word for a scalar, {@code [shape]} for an array, and {@code {"name":shape}} for a record.
 */
sealed interface Shape {
    /** A Datum counts from 2000, and the printers from 1970. */
    int EPOCH_DAYS = 10_957;

    enum Scalar implements Shape {
        PLAIN,
        /** A numeric whose trailing zeros are only DuckDB's padding. */
        PADDED,
        REAL,
        QUOTED,
        ZONED,
        JSON,
        JSONB
    }

    record ListOf(Shape element) implements Shape {}

    /** The keys have their quotes. */
    record Fields(List<String> keys, List<Shape> shapes) implements Shape {}

    static String describe(SqlType type) {
        if (type.isVector()) {
            return describe(SqlType.of(type.base().heldAs()).array());
        }
        if (type.isArray()) {
            return "[" + describe(type.withDimensions(type.dimensions() - 1)) + "]";
        }
        if (type.is(BaseType.RECORD)) {
            return type.fields().stream()
                    .map(field -> Documents.quoted(field.name()) + ":" + describe(field.type()))
                    .collect(joining(",", "{", "}"));
        }
        Scalar scalar = switch (type.base()) {
            case BOOL, INT2, INT4, INT8, FLOAT8 -> Scalar.PLAIN;
            case NUMERIC -> type.scaleVaries() ? Scalar.PADDED : Scalar.PLAIN;
            case FLOAT4 -> Scalar.REAL;
            case TIMESTAMPTZ -> Scalar.ZONED;
            case JSON -> Scalar.JSON;
            case JSONB -> Scalar.JSONB;
            default -> {
                if (isObjectName(type)) {
                    throw new SqlException(
                                    SqlState.FEATURE_NOT_SUPPORTED,
                                    "type %s is not supported within JSON".formatted(type.sqlName()))
                            .withHint("Cast it to text.");
                }
                yield Scalar.QUOTED;
            }
        };
        return scalar.name();
    }

    /** regclass and its like, and tid, are stored as numbers that are not their text. */
    static boolean isObjectName(SqlType type) {
        return type.name().startsWith("reg") || type.is(BaseType.TID);
    }

    static Shape read(Slice description) {
        return switch (description.kind()) {
            case ARRAY -> new ListOf(read(description.elements().getFirst()));
            case OBJECT -> {
                List<Slice.Member> members = description.members();
                yield new Fields(
                        members.stream().map(member -> member.key().spelling()).toList(),
                        members.stream().map(member -> read(member.value())).toList());
            }
            default -> Scalar.valueOf(description.spelling());
        };
    }

    default String json(Datum value, ValueStyle style) {
        return json(value, style, ",");
    }

    /** The separator is for the outermost array or record. */
    default String json(Datum value, ValueStyle style, String separator) {
        if (value instanceof Datum.Null) {
            return "null";
        }
        return switch (this) {
            case ListOf(Shape element) ->
                ((Datum.Array) value)
                        .elements().stream()
                                .map(each -> element.json(each, style))
                                .collect(joining(separator, "[", "]"));
            case Fields(List<String> keys, List<Shape> shapes) -> {
                List<Datum> fields = ((Datum.Array) value).elements();
                StringJoiner out = new StringJoiner(separator, "{", "}");
                for (int i = 0; i < keys.size(); i++) {
                    out.add(keys.get(i) + ":" + shapes.get(i).json(fields.get(i), style));
                }
                yield out.toString();
            }
            case Scalar scalar -> {
                String text = text(scalar, value, style);
                yield switch (scalar) {
                    case JSON -> text;
                    case JSONB -> Flavour.JSONB.storedText(text);
                    case QUOTED, ZONED -> Documents.quoted(text);
                    case PLAIN, PADDED, REAL ->
                        text.equals("NaN") || text.endsWith("Infinity") ? Documents.quoted(text) : text;
                };
            }
        };
    }

    /** The value as an object's key, with its quotes. */
    default String key(Datum value, ValueStyle style) {
        if (!(this instanceof Scalar scalar) || scalar == Scalar.JSON || scalar == Scalar.JSONB) {
            throw SqlException.invalidParameter("key value must be scalar, not array, composite, or json");
        }
        return Documents.quoted(text(scalar, value, style));
    }

    private static String text(Scalar shape, Datum value, ValueStyle style) {
        return switch (value) {
            case Datum.Text text -> text.value();
            case Datum.Bool truth -> Boolean.toString(truth.value());
            case Datum.Int number -> Long.toString(number.value());
            case Datum.Numeric(BigDecimal number) ->
                (shape == Scalar.PADDED ? number.stripTrailingZeros() : number).toPlainString();
            case Datum.Uuid uuid -> uuid.value().toString();
            case Datum.Bytes bytes -> {
                WireBuffer out = new WireBuffer();
                ByteForms.byteaText(out, bytes.array(), bytes.array().length, style.hexBytea());
                yield out.toString();
            }
            default -> printed(shape, value, style);
        };
    }

    private static String printed(Scalar shape, Datum value, ValueStyle style) {
        byte[] out = new byte[160];
        int length = switch (value) {
            case Datum.Real(double number) ->
                shape == Scalar.REAL
                        ? FloatText.float4(out, 0, (float) number, style.extraFloatDigits())
                        : FloatText.float8(out, 0, number, style.extraFloatDigits());
            case Datum.Date date -> DateTimeText.date(out, 0, fromUnixEpoch(date));
            case Datum.Time time -> DateTimeText.time(out, 0, time.micros());
            case Datum.TimeWithZone time -> DateTimeText.timetz(out, 0, time.micros(), time.offsetSeconds());
            case Datum.Timestamp(long micros) ->
                shape == Scalar.ZONED
                        ? DateTimeText.timestamptz(
                                out, 0, fromUnixEpoch(micros), style.zone().getRules(), true)
                        : DateTimeText.timestamp(out, 0, fromUnixEpoch(micros), true);
            case Datum.Interval(int months, int days, long micros) ->
                IntervalText.interval(out, 0, months, days, micros, style.intervalStyle());
            default -> throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "this value has no form in JSON");
        };
        return new String(out, 0, length, UTF_8);
    }

    private static int fromUnixEpoch(Datum.Date date) {
        int days = date.days();
        return days == Integer.MAX_VALUE || days == Integer.MIN_VALUE ? days : days + EPOCH_DAYS;
    }

    private static long fromUnixEpoch(long micros) {
        return DateTimeText.isInfinite(micros) ? micros : micros + TimeUnit.DAYS.toMicros(EPOCH_DAYS);
    }
}
