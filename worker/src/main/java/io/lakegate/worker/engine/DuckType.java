package io.lakegate.worker.engine;

import java.util.List;

/** A DuckDB logical type. */
public sealed interface DuckType {
    default Id id() {
        return switch (this) {
            case Scalar scalar -> scalar.id();
            case Decimal _ -> Id.DECIMAL;
            case ListOf _ -> Id.LIST;
            case Struct _ -> Id.STRUCT;
            case MapOf _ -> Id.MAP;
            case ArrayOf _ -> Id.ARRAY;
            case Enumeration _ -> Id.ENUM;
            case Union _ -> Id.UNION;
        };
    }

    /** A type without parameters. JSON is VARCHAR with the alias JSON; other types have an empty alias. */
    record Scalar(Id id, String alias) implements DuckType {}

    record Decimal(int precision, int scale) implements DuckType {
        /** The type of the integer that DuckDB stores it as. */
        public Id storage() {
            return precision <= 4
                    ? Id.SMALLINT
                    : precision <= 9 ? Id.INTEGER : precision <= 18 ? Id.BIGINT : Id.HUGEINT;
        }
    }

    record Enumeration(List<String> labels) implements DuckType {}

    record ListOf(DuckType element) implements DuckType {}

    record ArrayOf(DuckType element, int size) implements DuckType {}

    record MapOf(DuckType key, DuckType value) implements DuckType {}

    /** The fields of an unnamed struct, such as a row constructor makes, have empty names. */
    record Struct(List<Field> fields) implements DuckType {}

    record Union(List<Field> members) implements DuckType {}

    record Field(String name, DuckType type) {}

    static DuckType of(Id id) {
        return new Scalar(id, "");
    }

    /** In the order of the C API's duckdb_type. */
    enum Id {
        INVALID,
        BOOLEAN,
        TINYINT,
        SMALLINT,
        INTEGER,
        BIGINT,
        UTINYINT,
        USMALLINT,
        UINTEGER,
        UBIGINT,
        FLOAT,
        DOUBLE,
        TIMESTAMP,
        DATE,
        TIME,
        INTERVAL,
        HUGEINT,
        VARCHAR,
        BLOB,
        DECIMAL,
        TIMESTAMP_S,
        TIMESTAMP_MS,
        TIMESTAMP_NS,
        ENUM,
        LIST,
        STRUCT,
        MAP,
        UUID,
        UNION,
        BIT,
        TIME_TZ,
        TIMESTAMP_TZ,
        UHUGEINT,
        ARRAY,
        ANY,
        BIGNUM,
        SQLNULL,
        STRING_LITERAL,
        INTEGER_LITERAL,
        TIME_NS,
        GEOMETRY,
        VARIANT
    }
}
