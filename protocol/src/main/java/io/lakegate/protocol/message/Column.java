package io.lakegate.protocol.message;

import io.lakegate.protocol.value.PgType;

/** One column of a result, as a client sees it. */
public record Column(String name, PgType type, Origin origin) {
    /** The OID of the relation and the number of the column that it plainly shows. Editors write back through these. */
    public record Origin(long relation, int number) {
        public static final Origin NONE = new Origin(0, 0);
    }

    public Column(String name, PgType type) {
        this(name, type, Origin.NONE);
    }
}
