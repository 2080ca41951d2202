package io.lakegate.protocol.value;

import org.jspecify.annotations.Nullable;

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
    JSONB(3802, 3807, -1, "jsonb"),
    BIT(1560, 1561, -1, "bit", VARBIT),
    XID(28, 1011, 4, "xid", OID),
    CID(29, 1012, 4, "cid", OID),
    REGPROC(24, 1008, 4, "regproc", OID),
    REGPROCEDURE(2202, 2207, 4, "regprocedure", OID),
    REGOPER(2203, 2208, 4, "regoper", OID),
    REGOPERATOR(2204, 2209, 4, "regoperator", OID),
    REGCLASS(2205, 2210, 4, "regclass", OID),
    REGTYPE(2206, 2211, 4, "regtype", OID),
    REGCONFIG(3734, 3735, 4, "regconfig", OID),
    REGNAMESPACE(4089, 4090, 4, "regnamespace", OID),
    REGROLE(4096, 4097, 4, "regrole", OID),
    INT2VECTOR(22, 1006, -1, "int2vector", INT2),
    OIDVECTOR(30, 1013, -1, "oidvector", OID),
    TID(27, 1010, 6, "tid", INT8),
    PG_NODE_TREE(194, 0, -1, "pg_node_tree", TEXT),
    ACLITEM(1033, 1034, 12, "aclitem", TEXT),
    VOID(2278, 0, 4, "void", TEXT),
    PG_LSN(3220, 3221, 8, "pg_lsn", TEXT),
    JSONPATH(4072, 4073, -1, "jsonpath", TEXT);

    private final int oid;
    private final int arrayOid;
    private final int length;
    private final String sqlName;
    private final @Nullable BaseType storedAs;

    BaseType(int oid, int arrayOid, int length, String sqlName) {
        this(oid, arrayOid, length, sqlName, null);
    }

    BaseType(int oid, int arrayOid, int length, String sqlName, @Nullable BaseType storedAs) {
        this.storedAs = storedAs;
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

    /** The type whose representation it shares, which for most is itself. A vector is a list of these. */
    public BaseType storedAs() {
        return storedAs == null ? this : storedAs;
    }

    /** Whether it is an OID that is written as its object's name, such as regclass. */
    public boolean isReference() {
        return storedAs == OID && sqlName.startsWith("reg");
    }

    /** Whether it is an array that counts from zero and is written with spaces. */
    public boolean isVector() {
        return this == INT2VECTOR || this == OIDVECTOR;
    }
}
