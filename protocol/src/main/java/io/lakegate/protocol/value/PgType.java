package io.lakegate.protocol.value;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A type as a client sees it.
 *
 * @param array whether values are arrays of {@code base}, of any number of dimensions
 * @param modifier PostgreSQL's typmod, such as a length or a precision and scale
 * @param enumeration makes it an enum type, whose values have the forms of its base, text
 */
public record PgType(
        BaseType base,
        boolean array,
        int modifier,
        @Nullable Enumeration enumeration) {
    public static final int NO_MODIFIER = -1;

    private static final Map<Integer, PgType> BY_OID = byOid();

    /** The OID of its array is the next one. The name is as SQL writes it. */
    public record Enumeration(int oid, String name) {}

    public PgType(BaseType base, boolean array, int modifier) {
        this(base, array, modifier, null);
    }

    public PgType withoutModifier() {
        return new PgType(base, array, NO_MODIFIER, enumeration);
    }

    public static PgType of(BaseType base) {
        return new PgType(base, false, NO_MODIFIER);
    }

    public static PgType numeric(int precision, int scale) {
        return new PgType(BaseType.NUMERIC, false, (precision << 16 | scale) + 4);
    }

    public static Optional<PgType> withOid(int oid) {
        return Optional.ofNullable(BY_OID.get(oid));
    }

    public PgType arrayOf() {
        return new PgType(base, true, modifier, enumeration);
    }

    public PgType element() {
        return new PgType(base, false, modifier, enumeration);
    }

    public int oid() {
        if (enumeration != null) {
            return enumeration.oid() + (array ? 1 : 0);
        }
        return array ? base.arrayOid() : base.oid();
    }

    public int length() {
        return array ? -1 : enumeration != null ? Integer.BYTES : base.length();
    }

    public String sqlName() {
        return (enumeration != null ? enumeration.name() : base.sqlName()) + (array ? "[]" : "");
    }

    private static Map<Integer, PgType> byOid() {
        Map<Integer, PgType> types = new HashMap<>();
        for (BaseType base : BaseType.values()) {
            types.put(base.oid(), of(base));
            if (base.arrayOid() != 0) {
                types.put(base.arrayOid(), of(base).arrayOf());
            }
        }
        return types;
    }
}
