package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.schema.Catalog;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;

/**
 * One row's arguments to a {@link JavaFunction}, counted from zero. A record comes as an array of its fields.
 *
 * @param environment the session's. Its connection is busy with this very call, so DuckDB cannot be asked anything
 */
public record Arguments(List<Datum> values, Environment environment) {
    public int count() {
        return values.size();
    }

    public Datum get(int index) {
        return values.get(index);
    }

    public boolean isNull(int index) {
        return get(index) instanceof Datum.Null;
    }

    /** Any string type, JSON, or a bit string's digits. */
    public String text(int index) {
        return ((Datum.Text) get(index)).value();
    }

    public long integer(int index) {
        return ((Datum.Int) get(index)).value();
    }

    public int int4(int index) {
        return Math.toIntExact(integer(index));
    }

    public double real(int index) {
        return ((Datum.Real) get(index)).value();
    }

    public boolean bool(int index) {
        return ((Datum.Bool) get(index)).value();
    }

    /** A last argument that is false if it is left out. */
    public boolean flag(int index) {
        return index < count() && bool(index);
    }

    public Datum.Interval interval(int index) {
        return (Datum.Interval) get(index);
    }

    public byte[] bytes(int index) {
        return ((Datum.Bytes) get(index)).array();
    }

    public List<Datum> array(int index) {
        return ((Datum.Array) get(index)).elements();
    }

    /** A numeric comes as a decimal or as its exact text. */
    public BigDecimal numeric(int index) {
        return switch (get(index)) {
            case Datum.Numeric number -> number.value();
            case Datum.Int number -> BigDecimal.valueOf(number.value());
            default -> {
                if (text(index).equals("NaN") || text(index).endsWith("Infinity")) {
                    throw SqlState.FEATURE_NOT_SUPPORTED.error("numeric %s is not supported here", text(index));
                }
                yield new BigDecimal(text(index));
            }
        };
    }

    /** A type that is passed as its OID. */
    public PgType type(int index) {
        return PgType.withOid(int4(index)).orElseThrow();
    }

    public Backend backend() {
        return environment.backend();
    }

    public Catalog catalog() {
        return environment.catalog();
    }

    public ZoneId zone() {
        return style().zone();
    }

    public ValueStyle style() {
        return environment.style();
    }
}
