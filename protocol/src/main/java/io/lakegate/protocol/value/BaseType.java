package io.lakegate.protocol.value;

/** The PostgreSQL types that are not arrays. A constant's name is its {@code pg_type.typname}. */
public enum BaseType {
    BOOL(16, 1000, 1, "boolean"),
    BYTEA(17, 1001, -1, "bytea"),
    CHAR(18, 1002, 1, "\"char\""),
    NAME(19, 1003, 64, "name"),
    INT8(20, 1016, 8, "bigint"),
    INT2(21, 1005, 2, "smallint"),
    INT4(23, 1007, 4, "integer"),
    TEXT(25, 1009, -1, "text"),
    OID(26, 1028, 4, "oid"),
    JSON(114, 199, -1, "json"),
    FLOAT4(700, 1021, 4, "real"),
    FLOAT8(701, 1022, 8, "double precision"),
    UNKNOWN(705, 0, -2, "unknown"),
    BPCHAR(1042, 1014, -1, "character"),
    VARCHAR(1043, 1015, -1, "character varying"),
    DATE(1082, 1182, 4, "date"),
    TIME(1083, 1183, 8, "time without time zone"),
    TIMESTAMP(1114, 1115, 8, "timestamp without time zone"),
    TIMESTAMPTZ(1184, 1185, 8, "timestamp with time zone"),
    INTERVAL(1186, 1187, 16, "interval"),
    TIMETZ(1266, 1270, 12, "time with time zone"),
    VARBIT(1562, 1563, -1, "bit varying"),
    NUMERIC(1700, 1231, -1, "numeric"),
    RECORD(2249, 2287, -1, "record"),
    UUID(2950, 2951, 16, "uuid"),
    JSONB(3802, 3807, -1, "jsonb");

    private final int oid;
    private final int arrayOid;
    private final int length;
    private final String sqlName;

    BaseType(int oid, int arrayOid, int length, String sqlName) {
        this.oid = oid;
        this.arrayOid = arrayOid;
        this.length = length;
        this.sqlName = sqlName;
    }

    public int oid() {
        return oid;
    }

    /** Zero for a type that has no array. */
    public int arrayOid() {
        return arrayOid;
    }

    /** The stored size in bytes, negative when it varies. */
    public int length() {
        return length;
    }

    /** The name that PostgreSQL uses in messages. */
    public String sqlName() {
        return sqlName;
    }
}
