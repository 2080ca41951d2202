package io.lakegate.worker.rows;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.worker.engine.DuckType;

/** The PostgreSQL type that holds every value of a DuckDB type. */
public final class ColumnTypes {
    private ColumnTypes() {}

    public static PgType of(DuckType type) {
        return switch (type) {
            case DuckType.Scalar scalar -> PgType.of(isJson(scalar) ? BaseType.JSON : scalar(scalar.id()));
            case DuckType.Decimal(int precision, int scale) -> PgType.numeric(precision, scale);
            case DuckType.Enumeration _ -> PgType.of(BaseType.TEXT);
            case DuckType.ListOf(DuckType element) -> of(element).arrayOf();
            case DuckType.ArrayOf array -> of(array.element()).arrayOf();
            case DuckType.Struct struct -> PgType.of(isUnnamed(struct) ? BaseType.RECORD : BaseType.JSONB);
            case DuckType.MapOf _, DuckType.Union _ -> PgType.of(BaseType.JSONB);
        };
    }

    static boolean isJson(DuckType type) {
        return type instanceof DuckType.Scalar scalar && scalar.alias().equals("JSON");
    }

    static boolean isUnnamed(DuckType.Struct struct) {
        return struct.fields().stream().allMatch(field -> field.name().isEmpty());
    }

    private static BaseType scalar(DuckType.Id id) {
        return switch (id) {
            case BOOLEAN -> BaseType.BOOL;
            case TINYINT, UTINYINT, SMALLINT -> BaseType.INT2;
            case USMALLINT, INTEGER, INTEGER_LITERAL -> BaseType.INT4;
            case UINTEGER, BIGINT -> BaseType.INT8;
            case UBIGINT, HUGEINT, UHUGEINT, BIGNUM -> BaseType.NUMERIC;
            case FLOAT -> BaseType.FLOAT4;
            case DOUBLE -> BaseType.FLOAT8;
            case DATE -> BaseType.DATE;
            case TIME, TIME_NS -> BaseType.TIME;
            case TIME_TZ -> BaseType.TIMETZ;
            case TIMESTAMP, TIMESTAMP_S, TIMESTAMP_MS, TIMESTAMP_NS -> BaseType.TIMESTAMP;
            case TIMESTAMP_TZ -> BaseType.TIMESTAMPTZ;
            case INTERVAL -> BaseType.INTERVAL;
            case BLOB -> BaseType.BYTEA;
            case UUID -> BaseType.UUID;
            case BIT -> BaseType.VARBIT;
            case VARIANT -> BaseType.JSONB;
            // PostgreSQL too takes a type that nothing decides for text.
            case VARCHAR, GEOMETRY, SQLNULL, STRING_LITERAL, ANY, INVALID -> BaseType.TEXT;
            case DECIMAL, ENUM, LIST, ARRAY, STRUCT, MAP, UNION ->
                throw new IllegalArgumentException(id + " is not a type without parameters");
        };
    }
}
