package io.lakegate.worker.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.copy.CopyOption;
import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.protocol.copy.RowReader;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.sql.fragment.Sql;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CopyLoaderTest {
    private static final Database DATABASE = Database.open(Map.of());

    private final Connection connection = DATABASE.connect();

    @AfterEach
    void disconnect() {
        connection.close();
    }

    @AfterAll
    static void closeDatabase() {
        DATABASE.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            boolean | yes | true
            tinyint | -128 | -128
            uinteger | 4294967295 | 4294967295
            ubigint | 18446744073709551615 | 18446744073709551615
            hugeint | -170141183460469231731687303715884105727 | -170141183460469231731687303715884105727
            bignum | 1e40 | '10000000000000000000000000000000000000000'
            real | 0.1 | 0.1
            decimal(4,1) | -1.25 | -1.3
            decimal(38,2) | -5 | -5.00
            decimal(38,2) | -123456789012345678901234567890.12 | -123456789012345678901234567890.12
            text | twelve bytes | 'twelve bytes'
            text | thirteen byte | 'thirteen byte'
            blob | \\\\x00ff | '\\x00\\xff'
            uuid | a0eebc999c0b4ef8bb6d6bb9bd380a11 | 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'
            date | -infinity | '-infinity'
            date | 0044-03-15 BC | '0044-03-15 (BC)'
            timetz | 04:05:06-08:30 | '04:05:06-08:30'
            time_ns | 04:05:06.5 | '04:05:06.5'
            timestamp | -infinity | '-infinity'
            timestamp_ns | 2030-01-02 03:04:05.678 | '2030-01-02 03:04:05.678'
            timestamp_s | 2030-01-02 03:04:05.678 | '2030-01-02 03:04:06'
            timestamptz | 2030-01-02 03:04:05+01 | '2030-01-02 02:04:05Z'
            interval | -1 mon 2 days 00:00:03 | '-1 month 2 days 3 seconds'
            json | {"b": 1,  "a": 2} | '{"b": 1,  "a": 2}'
            bit | 0101 | '0101'
            enum('a', 'b') | b | 'b'
            int[] | {1,NULL} | [1, NULL]
            int[2] | {1,2} | [1, 2]
            text[][] | {{a,b},NULL,{},{c}} | [['a', 'b'], NULL, [], ['c']]
            struct(a int, b date[], c json) | {"b": ["2030-01-02"], "c": "x"} | {a: NULL, b: ['2030-01-02'], c: '"x"'}
            struct(a int)[] | {"{\\\\"a\\\\": 1}",NULL} | [{a: 1}, NULL]
            map(int, struct(a text)) | {"1": {"a": "x"}, "2": null} | map {1: {a: 'x'}, 2: NULL}
            union(n int, s text) | {"n": 1} | union_value(n := 1)
            variant | {"a": "x"} | {a: 'x'}
            geometry | POINT (1 2) | 'POINT (1 2)'
            geometry | 0101000000000000000000F03F0000000000000040 | 'POINT (1 2)'
            """)
    void everyTypeLoadsAValueAndANull(String type, String text, String value) {
        table("v " + type);

        assertThat(load("text", (text + "\n\\N\n").getBytes(UTF_8), 1000)).isEqualTo(2);
        assertThat(rows("v"))
                .containsExactly(
                        connection
                                .query(Sql.verbatim("SELECT (%s)::%s::text".formatted(value, type)))
                                .getFirst()
                                .textOrNull(0),
                        null);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            utinyint | 256 | 22003
            ubigint | -1 | 22003
            decimal(4,1) | 1000 | 22003
            decimal(4,1) | NaN | 22003
            timestamp | 294276-01-01 | 22008
            timestamp_ns | 2300-01-01 | 22008
            enum('a') | c | 22P02
            int[] | {{1}} | 22P02
            int[][] | {1} | 22P02
            int[2] | {1} | 22P02
            int[] | [0:0]={1} | 0A000
            struct(a int) | {"b": 1} | 22P02
            map(text, int) | [1] | 22P02
            """)
    void valueThatTheColumnCannotHoldNamesItsLineAndColumn(String type, String text, String state) {
        table("v " + type);

        SqlException error =
                catchThrowableOfType(SqlException.class, () -> load("text", ("\\N\n" + text).getBytes(UTF_8), 99));

        assertThat(error.state().code()).isEqualTo(state);
        assertThat(error.fields())
                .containsEntry(SqlException.Field.CONTEXT, "COPY t, line 2, column v: \"" + text + '"');
    }

    @Test
    void dataMayBeCutAtAnyByte() {
        Map<String, byte[]> inputs = Map.of(
                "text", "1\té,\"\\r\\n\\\\\r\n2\t\\N\r\n\\.\r\nignored".getBytes(UTF_8),
                "csv", "1,\"é,\"\"\r\n\\\"\r\n2,".getBytes(UTF_8),
                "binary",
                        HexFormat.of()
                                .parseHex("5047434f50590aff0d0a00" + "00000000" + "00000001aa"
                                        + "0002000000040000000100000007c3a92c220d0a5c" + "00020000000400000002ffffffff"
                                        + "ffff"));
        inputs.forEach((format, data) -> {
            for (int piece = 1; piece <= data.length; piece++) {
                table("n int, s text");
                assertThat(load(format, data, piece)).isEqualTo(2);
                assertThat(rows("concat(n, s)")).containsExactly("1é,\"\r\n\\", "2");
            }
        });
    }

    @Test
    void severalBatchesKeepTheirOrderAndTheirNestedValues() {
        table("n int, s text, l text[]");
        String data = IntStream.range(0, 450_000)
                .mapToObj(
                        n -> n + "\ta longer text " + n + (n % 9 > 0 ? "\t\\N" : "\t{NULL" + ",x".repeat(n % 40) + "}"))
                .collect(Collectors.joining("\n"));

        assertThat(load("text", data.getBytes(UTF_8), 8192)).isEqualTo(450_000);
        assertThat(connection.query("""
                SELECT count(*)::text FROM t WHERE n = rowid AND s = 'a longer text ' || n
                AND CASE WHEN n % 9 > 0 THEN l IS NULL ELSE l[1] IS NULL AND list_count(l) = n % 40 END
                """).texts()).containsExactly("450000");
    }

    @Test
    void closingAbandonsRowsThatWereNotFlushed() {
        table("n int");
        try (CopyLoader loader = open("text")) {
            loader.accept(ByteBuffer.wrap("1\n".repeat(5000).getBytes(UTF_8)));
        }
        assertThat(rows("n")).isEmpty();
    }

    @Test
    void engineErrorKeepsItsTypeEvenFromAnEarlyBatch() {
        table("n int CHECK (n > 0)");

        assertThatThrownBy(() -> load("text", ("0\n" + "1\n".repeat(250_000)).getBytes(UTF_8), 8192))
                .isInstanceOfSatisfying(
                        EngineException.class, error -> assertThat(error.kind()).isEqualTo(ErrorKind.CONSTRAINT))
                .hasMessageStartingWith("CHECK");
    }

    @Test
    void interruptStopsTheLoad() {
        table("n int");
        try (CopyLoader loader = open("text")) {
            connection.interrupt();
            assertThatThrownBy(() -> loader.accept(ByteBuffer.wrap(new byte[] {'1'})))
                    .isInstanceOf(EngineException.class);
        }
    }

    @Test
    void rowPastTheLimitIsRefusedBeforeItEnds() {
        table("s text");
        byte[] piece = "x".repeat(1 << 20).getBytes(UTF_8);
        try (CopyLoader loader = open("csv")) {
            assertThatThrownBy(() -> IntStream.rangeClosed(0, RowReader.MAX_ROW_BYTES >> 20)
                            .forEach(_ -> loader.accept(ByteBuffer.wrap(piece))))
                    .isInstanceOfSatisfying(
                            SqlException.class,
                            error -> assertThat(error.state()).isEqualTo(SqlState.PROGRAM_LIMIT_EXCEEDED));
        }
    }

    private void table(String columns) {
        connection.execute(Sql.verbatim("CREATE OR REPLACE TEMP TABLE t (" + columns + ")"));
    }

    private CopyLoader open(String format) {
        CopyOptions options = CopyOptions.of(List.of(new CopyOption("format", format, null)), true);
        try (Prepared select = connection.prepare(Sql.verbatim("FROM t"))) {
            List<CopyTarget.Column> columns =
                    select.columns().stream().map(CopyTarget.Column::of).toList();
            CopyTarget target = new CopyTarget(Sql.of("temp.main.t"), "t", columns, List.of());
            return new CopyLoader(connection, target, options, ValueStyle.DEFAULT, null, false);
        }
    }

    private long load(String format, byte[] data, int piece) {
        try (CopyLoader loader = open(format)) {
            for (int at = 0; at < data.length; at += piece) {
                loader.accept(ByteBuffer.wrap(data, at, Math.min(piece, data.length - at)));
            }
            return loader.finish();
        }
    }

    private List<String> rows(String expression) {
        return connection.query(Sql.verbatim("SELECT " + expression + "::text FROM t")).stream()
                .map(row -> row.textOrNull(0))
                .toList();
    }
}
