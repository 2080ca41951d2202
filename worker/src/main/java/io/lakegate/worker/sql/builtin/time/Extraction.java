package io.lakegate.worker.sql.builtin.time;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Formula;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.math.BigDecimal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** extract and date_part. The everyday fields are DuckDB's own functions, and {@link FieldValues} has the rest. */
final class Extraction {
    private static final Sql INFINITE = Raise.error(
            SqlState.FEATURE_NOT_SUPPORTED,
            "extract cannot give an infinite numeric: use date_part, or test with isfinite");

    /** A whole number of units of ten to the minus scale. */
    private record Scaled(Sql units, int scale) {}

    private Extraction() {}

    static void addTo(RuleBook rules) {
        JavaCall exact = rules.define("extract", a -> {
            Number value = field(a);
            return value instanceof Double infinite ? infinite.toString() : value;
        });
        JavaCall rounded = rules.define("date_part", a -> {
            Number value = field(a);
            return value == null ? null : Double.valueOf(value.doubleValue());
        });
        rules.add("extract(*)", call -> extract(call, call.argument(1), exact));
        rules.add("date_part(*)", call -> {
            Value value = call.argument(1);
            return extract(call, value.type().is(BaseType.DATE) ? call.cast(value, Moments.TIMESTAMP) : value, rounded);
        });
    }

    private static @Nullable Number field(Arguments a) {
        return FieldValues.of(a.text(0), a.get(1), a.type(2).base(), a.zone());
    }

    private static Value extract(Invocation call, Value value, JavaCall general) {
        Field field = call.constantText(0).flatMap(Field::find).orElse(null);
        BaseType type = value.type().base();
        boolean infinite = Moments.isInfinite(value.constant());
        Scaled scaled = field == null || infinite || !FieldValues.has(type, field)
                ? null
                : inEngine(field, value, ZoneShifts.local(call, value));
        if (field == null || scaled == null) {
            Value oid = Constants.integer(value.type().onWire().oid());
            return general.of(call.result(), call.argument(0), value, oid);
        }
        // DuckDB gives NULL for every field of an infinite moment.
        boolean unbounded = field.grows() && type != BaseType.INTERVAL && type != BaseType.TIME;
        if (call.result().is(BaseType.FLOAT8) && field == Field.EPOCH && type == BaseType.INTERVAL) {
            // The order of the terms decides the last digit.
            return call.sql("CAST(hour($2) * 3600000000 + minute($2) * 60000000 + microsecond($2) AS DOUBLE) / 1e6"
                    + " + year($2) * 31557600 + month($2) * 2592000 + day($2) * 86400");
        }
        if (call.result().is(BaseType.FLOAT8)) {
            // PostgreSQL adds the fraction to the whole seconds, which can change the last digit.
            boolean ofSeconds = field == Field.SECOND || field == Field.MILLISECOND;
            final String inParts = "$1 // 1000000 * (1e6 / 1e$2) + $1 % 1000000 / 1e$2";
            Sql real = Sql.of(
                    ofSeconds ? inParts : "CAST($1 AS DOUBLE) / 1e$2", scaled.units(), Sql.number(scaled.scale()));
            final String orInfinite = "coalesce($1, CAST(CAST($2 AS VARCHAR) AS DOUBLE))";
            return call.returning(unbounded ? Sql.of(orInfinite, real, value) : real);
        }
        final String finite = "coalesce($1, CASE WHEN $2 IS NOT NULL THEN $3 END)";
        Sql units = unbounded ? Sql.of(finite, scaled.units(), value, INFINITE) : scaled.units();
        return numeric(call, units, scaled.scale(), digits(field, type));
    }

    /** How many the units of a field can have. */
    private static int digits(Field field, BaseType type) {
        return switch (field) {
            case EPOCH -> type == BaseType.DATE ? 15 : 19;
            case YEAR, DAY, HOUR, WEEK -> type == BaseType.INTERVAL || field == Field.YEAR ? 10 : 2;
            case MICROSECOND, MILLISECOND, SECOND -> 8;
            default -> 3;
        };
    }

    private static Value numeric(Invocation call, Sql units, int scale, int digits) {
        SqlType type = SqlType.decimal(digits - scale, scale);
        Formula formula =
                scale == 0 ? Formula.reading(units) : Formula.reading(units).then(Formula.Step.SHIFT, scale);
        if (digits > JavaCall.NARROW_DIGITS && !call.typing().mayBeStored()) {
            return formula.value(type);
        }
        Sql whole = Sql.of("CAST($1 AS DECIMAL($2,0))", units, Sql.number(Math.max(digits, JavaCall.NARROW_DIGITS)));
        Sql sql = scale == 0 ? whole : Sql.of("($1 * $2)", whole, Sql.number(BigDecimal.valueOf(1, scale)));
        return new Value(sql, type, formula.as(Formula.Role.EQUAL), null);
    }

    private static @Nullable Scaled inEngine(Field field, Value value, Value local) {
        BaseType type = value.type().base();
        if (type == BaseType.TIMETZ) {
            Value clock = value.castTo(SqlType.of(BaseType.TIME));
            return field.isOfClock() ? inEngine(field, clock, clock) : null;
        }

        boolean span = type == BaseType.INTERVAL;
        return switch (field) {
            case MICROSECOND -> new Scaled(Sql.of("microsecond($1)", local), 0);
            case MILLISECOND -> new Scaled(Sql.of("microsecond($1)", local), 3);
            case SECOND -> new Scaled(Sql.of("microsecond($1)", local), 6);
            // With some names of fields, datepart reads the name again for each row.
            case MINUTE, HOUR, DAY, WEEK, MONTH, QUARTER, ISODOW ->
                new Scaled(Sql.of("$1($2)", Sql.word(field.name().toLowerCase(Locale.ROOT)), local), 0);
            case DOW -> new Scaled(Sql.of("dayofweek($1)", local), 0);
            case DOY -> new Scaled(Sql.of("dayofyear($1)", local), 0);
            case YEAR ->
                new Scaled(Sql.of(span ? "year($1)" : "(year($1) - CAST($1 < DATE '0001-01-01' AS BIGINT))", local), 0);
            // DuckDB's year of an interval is five and a quarter days short of PostgreSQL's.
            case EPOCH ->
                span
                        ? new Scaled(Sql.of("(epoch_us($1) + year($1) * 453600000000)", value), 6)
                        : type == BaseType.DATE
                                ? new Scaled(Sql.of("CAST(epoch($1) AS BIGINT)", value), 0)
                                : new Scaled(Sql.of("epoch_us($1)", value), 6);
            default -> null;
        };
    }
}
