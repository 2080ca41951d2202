package io.lakegate.worker.sql.types;

import io.lakegate.protocol.value.BaseType;
import java.util.Set;

/** PostgreSQL's {@code provolatile}: whether a function may give another answer for the same arguments. */
public enum Volatility {
    IMMUTABLE,
    /** Its answer holds for one statement. */
    STABLE,
    VOLATILE;

    private static final Set<BaseType> STYLED = Set.of(BaseType.DATE, BaseType.TIMESTAMP, BaseType.INTERVAL);

    static Volatility of(String letter) {
        return values()["isv".indexOf(letter)];
    }

    /** For a call whose arguments are not known, it is that of the least stable function of this name. */
    public static Volatility ofFunction(String name) {
        return Signature.named(name).stream().map(Signature::volatility).reduce(IMMUTABLE, Volatility::and);
    }

    /** A cast is stable if the time zone or the date style decides its result. */
    public static Volatility ofCast(SqlType from, SqlType to) {
        boolean styled = (STYLED.contains(from.base()) && Conversions.isString(to.element()))
                || (STYLED.contains(to.base()) && Conversions.isString(from.element()));
        boolean zoned = (from.base() == BaseType.TIMESTAMPTZ) != (to.base() == BaseType.TIMESTAMPTZ);
        return styled || zoned ? STABLE : IMMUTABLE;
    }

    /** The less stable of the two. */
    public Volatility and(Volatility other) {
        return compareTo(other) >= 0 ? this : other;
    }
}
