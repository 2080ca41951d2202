package io.lakegate.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values leave Lakegate as the same bytes that leave PostgreSQL. */
class TypesIT {
    private static final String NESTED =
            "v, ARRAY[v, NULL] AS a, ARRAY[ARRAY[v], ARRAY[v]] AS m, ROW(v, i, ARRAY[v]) AS r";

    private final WireClient lakegate = SharedGateway.endpoint().wire(Map.of("TimeZone", "UTC"));
    private final WireClient postgres = Postgres.shared().endpoint().wire();

    @AfterEach
    void disconnect() {
        lakegate.close();
        postgres.close();
    }

    @ParameterizedTest
    @MethodSource("io.lakegate.it.TypeSample#all")
    void valuesMatchAloneAndNestedInEveryFormat(TypeSample sample) {
        assertSame(sample, NESTED, WireClient::query);
        assertSame(sample, NESTED, TypesIT::binary);
        for (String options : List.of("FORMAT text", "FORMAT csv, HEADER", "FORMAT csv, DELIMITER '-', NULL '0'")) {
            assertSame(sample, NESTED, (client, sql) -> copy(client, sql, options));
        }
        assertThat(copiedBytes(copy(lakegate, sample.query(sample.lakegate(), "v"), "FORMAT binary")))
                .isEqualTo(copiedBytes(copy(postgres, sample.query(sample.postgres(), "v"), "FORMAT binary")));
        assertStructMatchesJsonb(sample);
    }

    static Stream<Arguments> settings() {
        Stream<Arguments> zones = Stream.of(
                        "Europe/Berlin", "America/St_Johns", "Asia/Kolkata", "Australia/Lord_Howe", "Etc/GMT+12")
                .map(zone -> arguments("TimeZone", zone, TypeSample.TIMESTAMPTZ));
        Stream<Arguments> intervals = Stream.of("postgres_verbose", "sql_standard", "iso_8601")
                .map(style -> arguments("IntervalStyle", style, TypeSample.INTERVAL));
        Stream<Arguments> floats = Stream.of("0", "-3", "-15", "3")
                .flatMap(digits -> Stream.of(TypeSample.FLOAT4, TypeSample.FLOAT8)
                        .map(sample -> arguments("extra_float_digits", digits, sample)));
        return Stream.of(zones, intervals, floats, Stream.of(arguments("bytea_output", "escape", TypeSample.BYTEA)))
                .flatMap(cases -> cases);
    }

    @ParameterizedTest
    @MethodSource("settings")
    void settingsShapeTheText(String name, String value, TypeSample sample) {
        String set = "SET %s = '%s'".formatted(name, value);
        lakegate.query(set).succeeded();
        postgres.query(set).succeeded();
        assertSame(sample, NESTED, WireClient::query);
        assertStructMatchesJsonb(sample);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "FORMAT text, HEADER, DELIMITER ';', NULL 'nothing'",
                "FORMAT text, DELIMITER ' '",
                "FORMAT csv, QUOTE '''', ESCAPE '\\'",
                "FORMAT csv, QUOTE '1'",
                "FORMAT csv, FORCE_QUOTE *, HEADER",
                "FORMAT csv, FORCE_QUOTE (v), NULL 'NULL'",
                "FORMAT csv, DELIMITER '\t', NULL 'v', HEADER"
            })
    void copyFollowsItsOptions(String options) {
        assertSame(TypeSample.TEXT, "v", (client, sql) -> copy(client, sql, options));
        assertSame(TypeSample.TEXT, "i AS \"a,\"\"b\tc\", v", (client, sql) -> copy(client, sql, options));
    }

    @Test
    void copyConvertsToTheEncodingOrFails() {
        String options = "FORMAT csv, HEADER, ENCODING 'LATIN1', NULL 'ñ'";
        String sql = "SELECT 'é,ü' AS \"ß\", NULL::text AS n, 'ñ' AS q";
        assertThat(copiedBytes(copy(lakegate, sql, options))).isEqualTo(copiedBytes(copy(postgres, sql, options)));
        assertThat(copy(lakegate, "SELECT '€'", options).error().sqlState()).isEqualTo("22P05");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            (-128)::TINYINT                                     | int2      | -128
            255::UTINYINT                                       | int2      | 255
            65535::USMALLINT                                    | int4      | 65535
            4294967295::UINTEGER                                | int8      | 4294967295
            18446744073709551615::UBIGINT                       | numeric   | 18446744073709551615
            '-170141183460469231731687303715884105728'::HUGEINT | numeric   | -170141183460469231731687303715884105728
            '340282366920938463463374607431768211455'::UHUGEINT | numeric   | 340282366920938463463374607431768211455
            '-1234567890123456789012345678901234567890'::BIGNUM | numeric   | -1234567890123456789012345678901234567890
            '0'::BIGNUM                                         | numeric   | 0
            'b'::ENUM('a', 'b')                                 | text      | b
            '1969-12-31 23:59:58'::TIMESTAMP_S                  | timestamp | 1969-12-31 23:59:58
            '1969-12-31 23:59:58.12'::TIMESTAMP_MS              | timestamp | 1969-12-31 23:59:58.12
            '2001-02-03 04:05:06.123456789'::TIMESTAMP_NS       | timestamp | 2001-02-03 04:05:06.123456
            '-infinity'::TIMESTAMP_NS                           | timestamp | -infinity
            '04:05:06.123456789'::TIME_NS                       | time      | 04:05:06.123456
            array_value(array_value(1, 2), array_value(3, 4))   | int4[]    | {{1,2},{3,4}}
            [[], NULL]::INT[][]                                 | int4[]    | {}
            [{'a': 1}, NULL]                                    | jsonb[]   | {"{\\"a\\": 1}",NULL}
            {'bb': [[1], [2, 3]], 'c': (1, 'x')}                | jsonb     | {"c": {"f1": 1, "f2": "x"}, "bb": [[1], [2, 3]]}
            MAP {10: 'a', 9: NULL}                              | jsonb     | {"9": null, "10": "a"}
            'x'::UNION(n INT, s VARCHAR)                        | jsonb     | {"s": "x"}
            {'bb': [1.50, NULL], 'c': true}::VARIANT            | jsonb     | {"c": true, "bb": [1.50, null]}
            'POINT(1 2)'::GEOMETRY                              | text      | 0101000000000000000000F03F0000000000000040
            """)
    void typesThatOnlyDuckDbHasTakeTheNearestType(String value, String type, String text) {
        String ours = "SELECT %s AS v".formatted(value);
        String theirs = "SELECT '%s'::%s AS v".formatted(text, type);
        assertThat(lakegate.query(ours).value()).isEqualTo(text);
        assertThat(binary(lakegate, ours).transcript())
                .isEqualTo(binary(postgres, theirs).transcript());
    }

    @Test
    void decimalKeepsItsPrecisionAndScale() {
        String sql = "SELECT 1::numeric(15,2) AS n";
        assertThat(lakegate.query(sql).fields()).isEqualTo(postgres.query(sql).fields());
    }

    @Test
    void raggedListIsAnErrorWhoseHintWorks() {
        Backend.ErrorResponse error = lakegate.query("SELECT [[1], [2, 3]]").error();
        assertThat(error.sqlState()).isEqualTo("2202E");
        assertThat(error.hint()).contains("to_json()");
        assertThat(lakegate.query("SELECT to_json([[1], [2, 3]])").value()).isEqualTo("[[1],[2,3]]");
    }

    private void assertStructMatchesJsonb(TypeSample sample) {
        String ours = sample.query(sample.lakegate(), "{'list': [v], 'v': v} AS j");
        String theirs = sample.query(sample.postgres(), "jsonb_build_object('list', ARRAY[v], 'v', v) AS j");
        assertSameLines(lakegate.query(ours), postgres.query(theirs));
    }

    private void assertSame(TypeSample sample, String columns, BiFunction<WireClient, String, Reply> run) {
        assertSameLines(
                run.apply(lakegate, sample.query(sample.lakegate(), columns)),
                run.apply(postgres, sample.query(sample.postgres(), columns)));
    }

    /** Line by line, so that a failure shows just the first difference. */
    private static void assertSameLines(Reply ours, Reply theirs) {
        List<String> expected = theirs.succeeded().transcript();
        List<String> actual = ours.succeeded().transcript();
        for (int i = 0; i < expected.size(); i++) {
            assertThat(actual.get(i)).as("message %d", i).isEqualTo(expected.get(i));
        }
    }

    private static Reply binary(WireClient client, String sql) {
        return client.exchange(
                Frontend.parse("", sql),
                Frontend.bind("", "", List.of(), List.of(), List.of(Frontend.BINARY)),
                Frontend.describePortal(""),
                Frontend.execute(""),
                Frontend.sync());
    }

    private static Reply copy(WireClient client, String sql, String options) {
        return client.query("COPY (%s) TO STDOUT (%s)".formatted(sql, options));
    }

    private static String copiedBytes(Reply reply) {
        return reply.succeeded().all(Backend.CopyData.class).stream()
                .map(data -> HexFormat.of().formatHex(data.bytes()))
                .collect(Collectors.joining());
    }
}
