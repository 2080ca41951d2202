package io.lakegate.worker.load;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One parameter's value, which DuckDB is known to hold exactly.
 *
 * @param scalarType the type of the value, or of an array's elements
 */
record Parameter(Datum value, DuckType scalarType) {
    static Parameter of(BaseType type, Datum value) {
        switch (type) {
            case NUMERIC -> {
                return new Parameter(value, decimalFor(scalars(value).toList()));
            }
            case BIT, VARBIT -> scalars(value).forEach(EngineForms::checkBits);
            case TIMESTAMP, TIMESTAMPTZ ->
                scalars(value).forEach(scalar -> EngineForms.timestamp(((Datum.Timestamp) scalar).micros()));
            default -> {}
        }
        return new Parameter(value, DuckType.of(EngineForms.typeOf(type)));
    }

    /** The values are no arrays. */
    static Optional<Parameter> listOf(List<Parameter> column) {
        DuckType scalar = column.getFirst().scalarType;
        if (scalar instanceof DuckType.Decimal) {
            List<DuckType.Decimal> types = column.stream()
                    .filter(parameter -> !(parameter.value instanceof Datum.Null))
                    .map(parameter -> (DuckType.Decimal) parameter.scalarType)
                    .distinct()
                    .toList();
            int scale = types.stream().mapToInt(DuckType.Decimal::scale).max().orElse(0);
            int digits = scale
                    + types.stream()
                            .mapToInt(type -> type.precision() - type.scale())
                            .max()
                            .orElse(1);
            if (digits > SqlType.MAX_DIGITS) {
                return Optional.empty();
            }
            scalar = new DuckType.Decimal(digits, scale);
        }
        return Optional.of(new Parameter(
                new Datum.Array(column.stream().map(Parameter::value).toList()), scalar));
    }

    /** The texts of numerics, each with its own scale. The list is empty for another type. */
    static Parameter textsOf(List<Parameter> column) {
        List<Datum> texts = column.getFirst().scalarType instanceof DuckType.Decimal
                ? column.stream().map(Parameter::text).toList()
                : List.of();
        return of(BaseType.TEXT, new Datum.Array(texts));
    }

    private Datum text() {
        return value instanceof Datum.Numeric(BigDecimal number) && scalarType instanceof DuckType.Decimal type
                ? new Datum.Text(
                        number.setScale(type.scale(), RoundingMode.UNNECESSARY).toPlainString())
                : value;
    }

    private static Stream<Datum> scalars(Datum value) {
        return switch (value) {
            case Datum.Null _ -> Stream.of();
            case Datum.Array(List<Datum> elements) -> elements.stream().flatMap(Parameter::scalars);
            default -> Stream.of(value);
        };
    }

    /** The narrowest type that holds them all. Only zeros at the end of a fraction may be dropped to make it fit. */
    private static DuckType.Decimal decimalFor(List<Datum> values) {
        List<BigDecimal> numbers = new ArrayList<>();
        int integerDigits = 0;
        int scale = 0;
        for (Datum value : values) {
            if (value instanceof Datum.Real(double nonFinite)) {
                throw EngineForms.nonFiniteNumeric(nonFinite);
            }
            BigDecimal number = ((Datum.Numeric) value).value();
            numbers.add(number);
            integerDigits = Math.max(integerDigits, number.signum() == 0 ? 0 : number.precision() - number.scale());
            scale = Math.max(scale, number.scale());
        }
        int kept = Math.min(scale, SqlType.MAX_DIGITS - integerDigits);
        if (kept < 0
                || numbers.stream()
                        .anyMatch(n -> n.setScale(kept, RoundingMode.DOWN).compareTo(n) != 0)) {
            throw SqlState.NUMERIC_VALUE_OUT_OF_RANGE
                    .error(
                            "numeric value needs %d digits, and at most %d are supported",
                            integerDigits + scale, SqlType.MAX_DIGITS)
                    .withHint("Round the value, or send it as double precision.");
        }
        // With no room for a digit before the point, DuckDB would print 0.5 as .5.
        return new DuckType.Decimal(Math.min(Math.max(1, integerDigits) + kept, SqlType.MAX_DIGITS), kept);
    }

    int dimensions() {
        return value instanceof Datum.Array array ? array.dimensions() : 0;
    }

    /** @param datum its value, or a part of that */
    Value toEngine(Datum datum) {
        DuckType.Id id = scalarType.id();
        return switch (datum) {
            case Datum.Null _ -> Value.ofNull();
            case Datum.Bool(boolean truth) -> Value.ofInteger(id, truth ? 1 : 0);
            case Datum.Int(long number) -> Value.ofInteger(id, number);
            case Datum.Real(double number) -> Value.ofReal(id, number);
            case Datum.Numeric(BigDecimal number) -> {
                DuckType.Decimal type = (DuckType.Decimal) scalarType;
                yield Value.ofDecimal(
                        type,
                        number.setScale(type.scale(), RoundingMode.UNNECESSARY).unscaledValue());
            }
            case Datum.Text(String text) -> Value.ofText(text);
            case Datum.Bytes bytes -> Value.ofBlob(bytes.array());
            case Datum.Date(int days) -> Value.ofInteger(id, EngineForms.date(days));
            case Datum.Time(long micros) -> Value.ofInteger(id, micros);
            case Datum.TimeWithZone time -> Value.ofInteger(id, EngineForms.timeWithZone(time));
            case Datum.Timestamp(long micros) -> Value.ofInteger(id, EngineForms.timestamp(micros));
            case Datum.Interval(int months, int days, long micros) -> Value.ofInterval(months, days, micros);
            case Datum.Uuid uuid -> Value.ofUuid(uuid.value());
            case Datum.Array array -> list(array);
        };
    }

    private Value list(Datum.Array array) {
        DuckType elementType = scalarType;
        for (int depth = array.dimensions(); depth > 1; depth--) {
            elementType = new DuckType.ListOf(elementType);
        }
        List<Value> elements = new ArrayList<>();
        try {
            array.elements().forEach(element -> elements.add(toEngine(element)));
            return Value.ofList(elementType, elements);
        } finally {
            elements.forEach(Value::close);
        }
    }
}
