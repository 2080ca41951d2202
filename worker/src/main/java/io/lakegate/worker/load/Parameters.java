package io.lakegate.worker.load;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.BinaryInput;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.NumericInput;
import io.lakegate.protocol.value.input.TextInput;
import io.lakegate.protocol.value.input.Utf8;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The values of a Bind message. They live on the Java heap, and can be bound any number of times. */
public final class Parameters {
    public static final Parameters NONE = new Parameters(List.of(), 0);

    private static final int OBJECT_BYTES = 64;

    private final List<Parameter> values;
    private final long bytes;

    private Parameters(List<Parameter> values, long bytes) {
        this.values = values;
        this.bytes = bytes;
    }

    /**
     * For each parameter, the list of its values in a batch, and then for each the list of their texts if they are
     * numerics. Empty if one list cannot hold them as they are.
     */
    public static Optional<Parameters> asLists(List<Parameters> batch) {
        List<Parameter> lists = new ArrayList<>();
        List<Parameter> texts = new ArrayList<>();
        for (int i = 0; i < batch.getFirst().values.size(); i++) {
            int index = i;
            List<Parameter> column =
                    batch.stream().map(row -> row.values.get(index)).toList();
            Optional<Parameter> list = Parameter.listOf(column);
            if (list.isEmpty()) {
                return Optional.empty();
            }
            lists.add(list.get());
            texts.add(Parameter.textsOf(column));
        }
        lists.addAll(texts);
        return Optional.of(new Parameters(
                lists, batch.stream().mapToLong(Parameters::bytes).sum()));
    }

    /** Those with these numbers. */
    public List<Datum> values(List<Integer> numbers) {
        return numbers.stream().map(this::value).toList();
    }

    /** About how much memory they take. */
    public long bytes() {
        return bytes;
    }

    /** The type in which DuckDB takes a parameter, or its elements. Empty if only its value can tell. */
    public static Optional<SqlType> engineType(PgType type) {
        int precision = NumericInput.precision(type.modifier());
        int scale = NumericInput.scale(type.modifier());
        boolean fitsDecimal = precision <= SqlType.MAX_DIGITS && scale >= 0 && scale <= precision;
        boolean fixed = switch (type.base()) {
            case UNKNOWN, RECORD -> false;
            case NUMERIC -> type.modifier() != PgType.NO_MODIFIER && fitsDecimal;
            default -> true;
        };
        return fixed
                ? Optional.of(type.base().isReference() ? SqlType.TEXT : SqlType.of(type.element()))
                : Optional.empty();
    }

    /** There is a format for each value, or one for all, or none if all are text. */
    public static Parameters decode(
            List<PgType> types, List<Format> formats, List<byte @Nullable []> values, ValueStyle style) {
        List<Parameter> decoded = new ArrayList<>(values.size());
        long size = 0;
        for (int i = 0; i < values.size(); i++) {
            // A parameter has no typmod in PostgreSQL. With that of a column, price = $1 would round 1.005 and match.
            PgType type = types.get(i).withoutModifier();
            Format format = formats.isEmpty() ? Format.TEXT : formats.get(formats.size() == 1 ? 0 : i);
            byte[] bytes = values.get(i);
            size += OBJECT_BYTES + (bytes == null ? 0 : bytes.length);
            String shown = "";
            try {
                Datum value = Datum.NULL;
                if (bytes != null && format == Format.TEXT) {
                    Utf8.check(bytes, 0, bytes.length);
                    // PostgreSQL hides the value by default, because the context goes into logs.
                    shown = bytes.length == 0 ? " = ''" : " = '...'";
                    value = TextInput.parse(type, bytes, 0, bytes.length, style);
                } else if (bytes != null) {
                    value = binary(type, bytes, i + 1);
                }
                decoded.add(Parameter.of(type.base(), value));
            } catch (SqlException e) {
                throw e.with(SqlException.Field.CONTEXT, "unnamed portal parameter $%d%s".formatted(i + 1, shown));
            }
        }
        return new Parameters(decoded, size);
    }

    private static Datum binary(PgType type, byte[] bytes, int number) {
        WireReader in = new WireReader(ByteBuffer.wrap(bytes));
        Datum value = BinaryInput.read(type, in);
        if (in.remaining() > 0) {
            throw BinaryInput.malformed("incorrect binary data format in bind parameter " + number);
        }
        return value;
    }

    Datum value(int number) {
        return values.get(number - 1).value();
    }

    /** Parameters count from one. */
    boolean isNull(int number) {
        return value(number) instanceof Datum.Null;
    }

    /** Zero for NULL and for a value that is no array. */
    int dimensions(int number) {
        return values.get(number - 1).dimensions();
    }

    /** Gives DuckDB's parameter {@code i + 1} the value of the client's parameter {@code numbers[i]}. */
    public void bindTo(Prepared prepared, int[] numbers) {
        for (int i = 0; i < numbers.length; i++) {
            Parameter parameter = values.get(numbers[i] - 1);
            if (parameter.dimensions() > 1) {
                checkDimensions(parameter, numbers[i], prepared.parameterTypes().get(i));
            }
            try (Value value = parameter.toEngine(parameter.value())) {
                value.bindTo(prepared, i + 1);
            }
        }
    }

    /** Cast to a flat list of text, the inner arrays would silently become strings. */
    private static void checkDimensions(Parameter parameter, int number, DuckType expected) {
        int depth = 0;
        for (DuckType type = expected; type instanceof DuckType.ListOf list; type = list.element()) {
            depth++;
        }
        if (depth > 0 && depth < parameter.dimensions()) {
            throw SqlState.DATATYPE_MISMATCH.error(
                    "parameter $%d is an array of %d dimensions, but the statement takes one of %d",
                    number, parameter.dimensions(), depth);
        }
    }
}
