package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.schema.Catalog;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One row's arguments to a {@link JavaFunction}, counted from zero. A record comes as an array of its fields.
 *
 * @param environment the session's. Its connection is busy with this very call, so DuckDB cannot be asked anything
 */
public record Arguments(List<Datum> values, Environment environment, List<@Nullable Kept> kept) {
    record Kept(Object key, Function<?, ?> maker, Object made) {}

    public Arguments(List<Datum> values, Environment environment) {
        this(values, environment, Arrays.asList(new Kept[values.size()]));
    }

    /** What the maker, which must be pure, gives for an argument's text. It serves the following rows while the text is the same. */
    public <T> T parsed(int index, Function<String, T> maker) {
        return kept(index, text(index), maker);
    }

    /** The same for any key that comes from this argument. */
    @SuppressWarnings({"unchecked", "ReferenceEquality"}) // The same maker gives the same type.
    public <K, T> T kept(int index, K key, Function<K, T> maker) {
        Kept latest = kept.get(index);
        if (latest == null || latest.maker() != maker || !latest.key().equals(key)) {
            latest = new Kept(key, maker, maker.apply(key));
            kept.set(index, latest);
        }
        return (T) latest.made();
    }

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
