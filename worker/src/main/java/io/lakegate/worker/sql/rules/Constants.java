package io.lakegate.worker.sql.rules;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.TextInput;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;

/** Writes a value that was read by PostgreSQL's rules as a constant that DuckDB reads in one way only. */
public final class Constants {
    private static final LocalDateTime EPOCH = LocalDate.of(2000, 1, 1).atStartOfDay();
    private static final long EPOCH_DAYS = EPOCH.toLocalDate().toEpochDay();
    private static final long DAY_MICROS = 86_400_000_000L;

    private Constants() {}

    public static Value integer(long value) {
        return of(new Datum.Int(value), value == (int) value ? SqlType.INT4 : SqlType.INT8);
    }

    public static Value text(String value) {
        return of(new Datum.Text(value), SqlType.TEXT);
    }

    public static Value bool(boolean value) {
        return of(new Datum.Bool(value), SqlType.BOOL);
    }

    /** Reads a text by the rules of a literal of this type. */
    public static Datum read(PgType type, String text, ValueStyle style) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return TextInput.parse(type, bytes, 0, bytes.length, style);
    }

    public static Value of(Datum datum, SqlType type) {
        return switch (datum) {
            case Datum.Null _ -> new Value(Value.NULL.castTo(type).sql(), type, null, datum);
            case Datum.Bool bool -> new Value(Sql.bool(bool.value()), type, null, datum);
            case Datum.Int(long value) when type.is(BaseType.NUMERIC) -> numeric(BigDecimal.valueOf(value), type);
            case Datum.Int(long value)
            when type.is(BaseType.INT4) && value >= 0 -> new Value(Sql.number(value), type, null, datum);
            case Datum.Int(long value) -> typed(Long.toString(value), type, datum);
            case Datum.Real(double value)
            when type.is(BaseType.NUMERIC) ->
                new Value(Value.ofText(text(Double.toString(value))).sql(), SqlType.PACKED, null, datum);
            case Datum.Real(double value) -> typed(Double.toString(value), type, datum);
            case Datum.Numeric number -> numeric(number.value(), type);
            case Datum.Text(String value)
            when type.engineName().equals("VARCHAR") -> new Value(Sql.literal(value), type, null, datum);
            case Datum.Text(String value) -> typed(value, type, datum);
            case Datum.Bytes bytes ->
                written("from_hex($1)", Sql.literal(HexFormat.of().formatHex(bytes.array())), type, datum);
            case Datum.Date date -> date(date, type);
            case Datum.Time time -> typed(time(time.micros()), type, datum);
            case Datum.TimeWithZone(long micros, int offset) ->
                typed(time(micros) + (offset == 0 ? "+00" : ZoneOffset.ofTotalSeconds(offset)), type, datum);
            case Datum.Timestamp timestamp -> timestamp(timestamp, type);
            case Datum.Interval(int months, int days, long micros) ->
                typed(months + " months " + days + " days " + micros + " microseconds", type, datum);
            case Datum.Uuid uuid -> typed(uuid.value().toString(), type, datum);
            case Datum.Array array -> array(array, type);
        };
    }

    private static Value written(@CompileTimeConstant String template, Sql filling, SqlType type, Datum datum) {
        return new Value(Sql.of(template, filling), type, null, datum);
    }

    private static Value typed(String text, SqlType type, Datum datum) {
        return new Value(Sql.of("CAST($1 AS $2)", Sql.literal(text), type), type, null, datum);
    }

    private static Value numeric(BigDecimal value, SqlType type) {
        BigDecimal plain = value.scale() < 0 ? value.setScale(0) : value;
        Datum datum = new Datum.Numeric(plain);
        int digits = Math.max(plain.precision(), plain.scale() + 1);
        Sql text = Sql.literal(plain.toPlainString());
        if (digits > SqlType.MAX_DIGITS) {
            Formula formula = Formula.constant(plain);
            return new Value(formula.packed(), SqlType.PACKED, formula, datum);
        }
        SqlType own = new SqlType(
                BaseType.NUMERIC,
                0,
                type.modifier(),
                SqlType.decimal(digits - plain.scale(), plain.scale()).detail());
        Sql cast = Sql.of("CAST($1 AS DECIMAL($2,$3))", text, Sql.number(digits), Sql.number(plain.scale()));
        return new Value(cast, own, null, datum);
    }

    private static Value date(Datum.Date date, SqlType type) {
        if (date.days() == Integer.MAX_VALUE || date.days() == Integer.MIN_VALUE) {
            // As a bare cast, DuckDB would look for the day after it, and fail (duckdb/duckdb#24669).
            return written(
                    "coalesce(DATE $1, NULL)", Sql.literal(date.days() > 0 ? "infinity" : "-infinity"), type, date);
        }
        LocalDate day = EPOCH.toLocalDate().plusDays(date.days());
        return isEveryday(day)
                ? typed(day.toString(), type, date)
                : written("make_date($1)", Sql.number(date.days() + EPOCH_DAYS), type, date);
    }

    private static Value timestamp(Datum.Timestamp timestamp, SqlType type) {
        long micros = timestamp.micros();
        if (micros == Long.MAX_VALUE || micros == Long.MIN_VALUE) {
            return typed(micros > 0 ? "infinity" : "-infinity", type, timestamp);
        }
        boolean zoned = type.is(BaseType.TIMESTAMPTZ);
        LocalDateTime moment = EPOCH.plus(micros, ChronoUnit.MICROS);
        if (isEveryday(moment.toLocalDate())) {
            return typed(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(moment) + (zoned ? "+00" : ""), type, timestamp);
        }
        Sql sinceEpoch = Sql.of("$1 + $2", Sql.number(micros), Sql.number(EPOCH_DAYS * DAY_MICROS));
        return written(zoned ? "make_timestamptz($1)" : "make_timestamp($1)", sinceEpoch, type, timestamp);
    }

    private static boolean isEveryday(LocalDate day) {
        return day.getYear() >= 1000 && day.getYear() <= 9999;
    }

    private static String time(long micros) {
        return micros == DAY_MICROS
                ? "24:00:00"
                : DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(micros * 1000));
    }

    private static Value array(Datum.Array array, SqlType type) {
        SqlType whole = (type.isPacked() ? type.plain() : type).withDimensions(array.dimensions());
        SqlType inner = whole.withDimensions(whole.dimensions() - 1);
        List<Value> elements =
                array.elements().stream().map(each -> of(each, inner)).toList();
        boolean numeric = whole.base() == BaseType.NUMERIC;
        if (numeric && elements.stream().anyMatch(Constants::exceedsWidestDecimal)) {
            return new Value(
                    Sql.of("[$1]", Sql.list(elements, Value::packed)),
                    SqlType.PACKED.withDimensions(whole.dimensions()),
                    null,
                    array);
        }
        // Each is cast by itself, because DuckDB's common type for unlike decimals may round.
        Sql alike = Sql.list(elements, element -> numeric ? element.castTo(inner) : element);
        Value list = new Value(Sql.of("CAST([$1] AS $2)", alike, whole), whole, null, array);
        return numeric && !elements.isEmpty() ? list.scaledAs(Sql.of("[$1]", Sql.list(elements, Value::packed))) : list;
    }

    private static boolean exceedsWidestDecimal(Value element) {
        SqlType type = element.type();
        return type.isPacked()
                || (element.constant() instanceof Datum.Numeric
                        && (type.scale() > SqlType.WIDE_SCALE
                                || type.wholeDigits() > SqlType.MAX_DIGITS - SqlType.WIDE_SCALE));
    }
}
