package io.lakegate.worker.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.BinaryInput;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.JsonValue;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.WritableVector;
import io.lakegate.worker.sql.types.SqlType;
import java.nio.ByteBuffer;
import java.util.function.Function;

/** Reads the values of one DuckDB type as clients send them, and writes them into a vector. */
sealed interface CellWriter permits ScalarWriter, ListWriter, ObjectWriter {
    static CellWriter of(CopyTarget.Column column, ValueStyle style) {
        Function<DuckType, ScalarRules> rules = column.inParquet() ? ScalarRules::forParquet : ScalarRules::of;
        PgType declared = column.declared();
        if (declared != null && !column.inParquet()) {
            SqlType read = SqlType.of(declared.element());
            rules = type -> new ScalarRules(
                    declared.element(),
                    read.inLake().isHeldAsText()
                            ? DuckType.of(EngineForms.typeOf(read.base()))
                            : ScalarRules.of(type).vectorType(),
                    null);
        }
        return of(column.type(), rules, style);
    }

    private static CellWriter of(DuckType type, Function<DuckType, ScalarRules> rules, ValueStyle style) {
        Function<DuckType, CellWriter> part = inner -> of(inner, rules, style);
        return switch (type) {
            case DuckType.ListOf list -> new ListWriter(part.apply(list.element()), ListWriter.ANY_LENGTH);
            case DuckType.ArrayOf array -> new ListWriter(part.apply(array.element()), array.size());
            case DuckType.Struct struct -> new StructWriter(struct.fields(), part);
            case DuckType.MapOf map -> new MapWriter(part.apply(map.key()), part.apply(map.value()));
            case DuckType.Scalar _, DuckType.Decimal _, DuckType.Enumeration _, DuckType.Union _ ->
                new ScalarWriter(rules.apply(type), style);
        };
    }

    /** The vector's type. Where it is not the column's, DuckDB casts on inserting. */
    DuckType vectorType();

    /** The type that clients see, which decides the binary form. */
    PgType clientType();

    void writeText(WritableVector vector, int row, byte[] bytes, int from, int to);

    void writeBinary(WritableVector vector, int row, byte[] bytes, int from, int to);

    /** For a value within a struct or a map. It is not JSON's null. */
    void writeJson(WritableVector vector, int row, JsonValue value);

    default void writeText(WritableVector vector, int row, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        writeText(vector, row, bytes, 0, bytes.length);
    }

    default void writeJsonOrNull(WritableVector vector, int row, JsonValue value) {
        if (value instanceof JsonValue.Null) {
            vector.setNull(row);
        } else {
            writeJson(vector, row, value);
        }
    }

    static Datum readBinary(PgType type, byte[] bytes, int from, int to) {
        WireReader in = new WireReader(ByteBuffer.wrap(bytes, from, to - from));
        Datum value = BinaryInput.read(type, in);
        requireEnd(in);
        return value;
    }

    static void requireEnd(WireReader in) {
        if (in.remaining() > 0) {
            throw BinaryInput.malformed("incorrect binary data format");
        }
    }

    static SqlException mismatch(String message) {
        return SqlState.INVALID_TEXT_REPRESENTATION.error(message);
    }
}
