package io.lakegate.protocol.value;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A type as a client sees it.
 *
 * @param array whether values are arrays of {@code base}, of any number of dimensions
 * @param modifier PostgreSQL's typmod, such as a length or a precision and scale
 */
public record PgType(BaseType base, boolean array, int modifier) {
    public static final int NO_MODIFIER = -1;

    private static final Map<Integer, PgType> BY_OID = byOid();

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
        return new PgType(base, true, modifier);
    }

    public PgType element() {
        return new PgType(base, false, modifier);
    }

    public int oid() {
        return array ? base.arrayOid() : base.oid();
    }

    public int length() {
        return array ? -1 : base.length();
    }

    public String sqlName() {
        return array ? base.sqlName() + "[]" : base.sqlName();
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
