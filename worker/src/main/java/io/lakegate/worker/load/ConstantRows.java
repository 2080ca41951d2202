package io.lakegate.worker.load;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.NumericInput;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.WritableChunk;
import io.lakegate.worker.engine.WritableVector;
import io.lakegate.worker.sql.change.InsertValue;
import io.lakegate.worker.sql.change.Subplan;
import io.lakegate.worker.sql.rules.SequenceState;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.staging.RowBuffer;
import io.lakegate.worker.staging.RowBuffers;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Makes the rows of an INSERT of parameters, constants and the usual defaults without a query.
 *
 * <p>It takes only values that are stored as they are. One that must be rounded, cut or refused is left to the subplan's
 * query, so that those rules and their errors are in one place.
 */
public final class ConstantRows {
    /** Where the session's computed values come from. Each is asked for only when its row is sure to be made. */
    public record Defaults(SequenceState sequences, Supplier<Datum.Timestamp> now) {}

    private record Column(InsertValue source, SqlType type, DuckType stored, boolean notNull) {
        Datum valueIn(Parameters row, Defaults defaults) {
            return switch (source) {
                case InsertValue.Parameter(int number) -> row.value(number);
                case InsertValue.Constant(Datum value) -> value;
                case InsertValue.Next(Relation sequence) ->
                    new Datum.Int(defaults.sequences().next(sequence));
                case InsertValue.Now _ -> defaults.now().get();
            };
        }
    }

    private final List<Column> columns = new ArrayList<>();
    private final List<DuckType.Field> fields = new ArrayList<>();

    private ConstantRows() {}

    /** Empty unless there is a value for each column of the table, and each has a simple type. */
    public static Optional<ConstantRows> of(Subplan subplan, List<Attribute> table, List<InsertValue> values) {
        ConstantRows rows = new ConstantRows();
        for (int i = 0; i < values.size(); i++) {
            Attribute column = table.get(i);
            Optional<DuckType> stored = vectorType(column.type());
            if (stored.isEmpty()) {
                return Optional.empty();
            }
            rows.add(column.name(), new Column(values.get(i), column.type(), stored.get(), column.notNull()));
        }
        // With the query's columns, the rows of both ways are kept together and in order.
        if (!subplan.checks().isEmpty()) {
            DuckType index = DuckType.of(DuckType.Id.INTEGER);
            rows.add(Subplan.VIOLATION, new Column(new InsertValue.Constant(Datum.NULL), SqlType.INT4, index, false));
        }
        return values.isEmpty() ? Optional.empty() : Optional.of(rows);
    }

    private void add(String name, Column column) {
        columns.add(column);
        fields.add(new DuckType.Field(name, column.stored()));
    }

    private static Optional<DuckType> vectorType(SqlType type) {
        if (type.isArray()) {
            return Optional.empty();
        }
        return switch (type.base()) {
            case BOOL, INT2, INT4, INT8, FLOAT4, FLOAT8, TEXT, VARCHAR, BYTEA, UUID, DATE, TIMESTAMP, TIMESTAMPTZ ->
                Optional.of(DuckType.of(EngineForms.typeOf(type.base())));
            case JSON, JSONB -> Optional.of(new DuckType.Scalar(DuckType.Id.VARCHAR, "JSON"));
            case NUMERIC -> {
                int precision = type.modifier() == PgType.NO_MODIFIER
                        ? SqlType.MAX_DIGITS
                        : NumericInput.precision(type.modifier());
                yield precision <= SqlType.MAX_DIGITS && type.scale() <= precision
                        ? Optional.of(new DuckType.Decimal(precision, type.scale()))
                        : Optional.empty();
            }
            default -> Optional.empty();
        };
    }

    /** A row for each set of parameters. Empty if any of the values needs the query. */
    public Optional<RowBuffer> buffer(RowBuffers buffers, List<Parameters> batch, Defaults defaults) {
        for (Column column : columns) {
            boolean computed =
                    column.source() instanceof InsertValue.Next || column.source() instanceof InsertValue.Now;
            for (Parameters row : batch) {
                if (!computed && !fits(column, column.valueIn(row, defaults))) {
                    return Optional.empty();
                }
            }
        }
        RowBuffer rows = buffers.create(fields);
        try {
            for (int from = 0; from < batch.size(); from += WritableChunk.CAPACITY) {
                List<Parameters> part = batch.subList(from, Math.min(batch.size(), from + WritableChunk.CAPACITY));
                rows.write(part.size(), (vector, index) -> write(columns.get(index), part, defaults, vector));
            }
            return Optional.of(rows);
        } catch (RuntimeException e) {
            rows.close();
            throw e;
        }
    }

    private static boolean fits(Column column, Datum value) {
        SqlType type = column.type();
        boolean unlimited = type.modifier() == PgType.NO_MODIFIER;
        return switch (value) {
            case Datum.Null _ -> !column.notNull();
            case Datum.Int(long number)
            when type.isInteger() -> {
                long min = -1L << (type.base().length() * Byte.SIZE - 1);
                yield number >= min && number <= ~min;
            }
            case Datum.Int(long number) -> fits(column.stored(), BigDecimal.valueOf(number));
            case Datum.Numeric(BigDecimal number) -> fits(column.stored(), number);
            case Datum.Real _ -> type.is(BaseType.FLOAT4) || type.is(BaseType.FLOAT8);
            case Datum.Text(String text) ->
                (type.is(BaseType.TEXT) || type.is(BaseType.VARCHAR))
                        && (unlimited || text.codePointCount(0, text.length()) <= type.modifier() - Integer.BYTES);
            case Datum.Bool _, Datum.Bytes _, Datum.Uuid _, Datum.Date _, Datum.Timestamp _ -> unlimited;
            default -> false;
        };
    }

    private static boolean fits(DuckType type, BigDecimal number) {
        return type instanceof DuckType.Decimal(int precision, int scale)
                && number.scale() <= scale
                && (number.signum() == 0 || number.precision() - number.scale() <= precision - scale);
    }

    private static void write(Column column, List<Parameters> rows, Defaults defaults, WritableVector vector) {
        int scale = column.type().scale();
        boolean decimal = column.stored() instanceof DuckType.Decimal;
        for (int row = 0; row < rows.size(); row++) {
            Datum value = column.valueIn(rows.get(row), defaults);
            switch (value) {
                case Datum.Null _ -> vector.setNull(row);
                case Datum.Real(double number)
                when column.type().is(BaseType.FLOAT4) ->
                    vector.setInteger(row, Float.floatToRawIntBits((float) number));
                case Datum.Real(double number) -> vector.setInteger(row, Double.doubleToRawLongBits(number));
                case Datum.Int(long number)
                when decimal ->
                    ScalarWriter.store(vector, row, BigDecimal.valueOf(number).setScale(scale));
                case Datum.Numeric(BigDecimal number) -> ScalarWriter.store(vector, row, number.setScale(scale));
                default -> ScalarWriter.store(vector, row, value);
            }
        }
    }
}
