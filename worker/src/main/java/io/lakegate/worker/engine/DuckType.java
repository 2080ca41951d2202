package io.lakegate.worker.engine;

import java.util.List;

/** A DuckDB logical type. */
public sealed interface DuckType {
    Id id();

    /** A type without parameters. JSON is VARCHAR with the alias JSON; other types have an empty alias. */
    record Scalar(Id id, String alias) implements DuckType {}

    record Decimal(int precision, int scale) implements DuckType {
        @Override
        public Id id() {
            return Id.DECIMAL;
        }
    }

    record Enumeration(List<String> labels) implements DuckType {
        @Override
        public Id id() {
            return Id.ENUM;
        }
    }

    record ListOf(DuckType element) implements DuckType {
        @Override
        public Id id() {
            return Id.LIST;
        }
    }

    record ArrayOf(DuckType element, int size) implements DuckType {
        @Override
        public Id id() {
            return Id.ARRAY;
        }
    }

    record MapOf(DuckType key, DuckType value) implements DuckType {
        @Override
        public Id id() {
            return Id.MAP;
        }
    }

    /** The fields of an unnamed struct, such as a row constructor makes, have empty names. */
    record Struct(List<Field> fields) implements DuckType {
        @Override
        public Id id() {
            return Id.STRUCT;
        }
    }

    record Union(List<Field> members) implements DuckType {
        @Override
        public Id id() {
            return Id.UNION;
        }
    }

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
