package io.lakegate.worker.sql.builtin.json;

import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.builtin.number.NumberCasts;
import io.lakegate.worker.sql.builtin.text.Encodings;
import io.lakegate.worker.sql.builtin.time.TimeCasts;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.util.List;
import java.util.StringJoiner;

/**
 * How a value of some SQL type is written as JSON. A Java function sees values without their types, so it is also given
 * their shape as text: a word for a scalar, {@code [shape]} for an array, and {@code {"name":shape}} for a record.
 */
sealed interface Shape {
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
            return describe(SqlType.of(type.base().storedAs()).array());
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
            default -> Scalar.QUOTED;
        };
        if (isObjectName(type) && scalar == Scalar.QUOTED) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("type %s is not supported within JSON", type.sqlName())
                    .withHint("Cast it to text.");
        }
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
            case ListOf(Shape element) -> {
                StringJoiner out = new StringJoiner(separator, "[", "]");
                for (Datum each : ((Datum.Array) value).elements()) {
                    out.add(element.json(each, style));
                }
                yield out.toString();
            }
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
            throw SqlState.INVALID_PARAMETER_VALUE.error("key value must be scalar, not array, composite, or json");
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
            case Datum.Bytes bytes -> Encodings.printed(bytes.array(), style.hexBytea());
            case Datum.Real number -> NumberCasts.printed(number.value(), shape == Scalar.REAL, style);
            case Datum.Date _, Datum.Time _, Datum.TimeWithZone _, Datum.Timestamp _, Datum.Interval _ ->
                TimeCasts.printed(value, shape == Scalar.ZONED, true, style);
            default -> throw SqlState.FEATURE_NOT_SUPPORTED.error("this value has no form in JSON");
        };
    }
}
