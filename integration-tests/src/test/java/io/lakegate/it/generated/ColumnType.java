package io.lakegate.it.generated;

import java.util.Arrays;
import java.util.List;

/** The types of a history's columns, each with the values at which storage and pruning tend to go wrong. */
enum ColumnType {
    SMALLINT("smallint", "0", "1", "-1", "17", "32767", "-32768"),
    INTEGER("integer", "0", "2", "9", "10", "-5", "500", "70000", "2147483647", "-2147483648"),
    BIGINT("bigint", "0", "2", "17", "-100", "9007199254740993", "9223372036854775807", "-9223372036854775808"),
    PRICE("numeric(8,2)", "0", "5", "20", "900", "-0.01", "0.5", "999999.99"),
    FINE("numeric(12,4)", "0", "5", "9.9999", "10", "-0.0001", "0.125", "12345678.9012"),
    WIDE("numeric(30,6)", "0", "2", "-7.5", "0.000001", "123456789012345678901234.567891"),
    REAL("real", "0", "-0", "0.3", "2", "1e20", "1e-7", "-16777216", "1e-45", "NaN", "Infinity", "-Infinity"),
    DOUBLE(
            "double precision",
            "0",
            "-0",
            "0.3",
            "2",
            "0.30000001192092896",
            "914.6218374650913",
            "-1e30",
            "NaN",
            "Infinity",
            "-Infinity"),
    TEXT(
            "text",
            "",
            " ",
            "a",
            "B",
            "10",
            "9",
            "NULL",
            "null",
            "a/b",
            "..",
            "x=%2F",
            "it's",
            "\\N",
            "żółć",
            "😀",
            "__HIVE_DEFAULT_PARTITION__",
            "By {AUTHOR}",
            "{SNAPSHOT_ID}",
            "{METADATA_CATALOG}"),
    VARCHAR("character varying(40)", "", "a", "a ", "NULL", "long common prefix 1", "long common prefix 2"),
    BOOLEAN("boolean", "true", "false"),
    DATE("date", "1970-01-01", "1969-12-31", "2024-02-29", "2031-12-31", "10000-01-01", "infinity", "-infinity"),
    TIMESTAMP(
            "timestamp without time zone",
            "1970-01-01 00:00:00",
            "2024-02-29 23:59:59.999999",
            "2024-03-01 00:00:00",
            "1999-12-31 12:00:00.5",
            "infinity",
            "-infinity"),
    INSTANT(
            "timestamp with time zone",
            "2024-12-31 23:30:00+00",
            "2025-01-01 00:30:00+02",
            "2024-11-03 05:30:00+00",
            "2024-11-03 06:30:00+00",
            "1975-06-01 00:00:00.000001+00",
            "infinity"),
    TIME("time without time zone", "00:00:00", "09:30:00", "23:59:59.999999", "24:00:00"),
    INTERVAL("interval", "00:00:00", "1 day", "25:00:00", "1 year 00:00:00.001", "1000:00:00"),
    UUID(
            "uuid",
            "00000000-0000-0000-0000-000000000000",
            "7fffffff-0000-4000-8000-000000000001",
            "80000000-0000-4000-8000-000000000001",
            "ffffffff-ffff-ffff-ffff-ffffffffffff"),
    BYTEA("bytea", "\\x", "\\x00", "\\x27", "\\x7f80", "\\xff"),
    JSONB("jsonb", "null", "1", "\"NULL\"", "[]", "{\"a\": [1, null]}"),
    INTEGERS("integer[]", "{}", "{NULL}", "{1}", "{1,2}", "{3,NULL}");

    private static final List<ColumnType> NUMBERS = List.of(SMALLINT, INTEGER, BIGINT, PRICE, FINE, WIDE, REAL, DOUBLE);
    private static final List<ColumnType> MOMENTS = List.of(DATE, TIMESTAMP, INSTANT);

    /** As format_type prints it. */
    final String sql;

    final List<String> samples;

    ColumnType(String sql, String... samples) {
        this.sql = sql;
        this.samples = List.of(samples);
    }

    static ColumnType named(String sql) {
        return Arrays.stream(values())
                .filter(type -> type.sql.equals(sql))
                .findFirst()
                .orElseThrow();
    }

    boolean isFloat() {
        return this == REAL || this == DOUBLE;
    }

    boolean isMoment() {
        return MOMENTS.contains(this);
    }

    boolean hasMinimum() {
        return !List.of(BOOLEAN, UUID, BYTEA, JSONB, INTEGERS).contains(this);
    }

    /** Whether DuckDB's own SQL reads its literals, and orders its values, as PostgreSQL's does. */
    boolean isPortable() {
        return !List.of(BYTEA, JSONB, INTEGERS).contains(this);
    }

    /** The types that it can become without USING. A lake's numeric has no NaN, so a float stays one. */
    List<ColumnType> successors() {
        if (isFloat()) {
            return List.of(REAL, DOUBLE);
        }
        return NUMBERS.contains(this) ? NUMBERS : isMoment() ? MOMENTS : List.of(TEXT, VARCHAR);
    }
}
