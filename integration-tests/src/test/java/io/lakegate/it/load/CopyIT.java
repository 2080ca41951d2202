package io.lakegate.it.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

/** The same data goes to Lakegate and to PostgreSQL, and must give the same rows or the same error. */
class CopyIT {
    private static final String BINARY = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0";
    private static final String KEYED = """
            BEGIN;
            CREATE TABLE keyed (n int GENERATED ALWAYS AS IDENTITY PRIMARY KEY CHECK (n > 0), code varchar(3) UNIQUE,
                s text DEFAULT upper('none'), serial_number serial);
            INSERT INTO keyed (code) VALUES ('old')""";
    private static final Endpoint LAKE = SharedGateway.freshSchema();
    private static final Endpoint POSTGRES = Postgres.shared().freshSchema();

    static {
        Stream.of(LAKE, POSTGRES)
                .forEach(server -> server.execute("CREATE TABLE t (n int NOT NULL, s text DEFAULT 'none')"));
    }

    /** Each character of the data stands for one byte. */
    static Stream<Arguments> inputs() {
        return Stream.of(
                        cases(
                                "t FROM STDIN",
                                "",
                                "1\ta\n2\t\\N\n3\t\\\\N\n4\t",
                                "1\t\\b\\t\\x41\\101\\q\\xz\\\n.\n",
                                "1\ta\r2\tb\r",
                                "1\ta\r\n2\tb\n",
                                "1\ta\n2\tb\r\n",
                                "1\ta\n\\.\n2\tb\n",
                                "1\ta\\.\n",
                                "1\ta\n\\.x\n",
                                "1\ta\r\n\\.\n",
                                "1\ta\n\n",
                                "1\n",
                                "1\ta\tb\n",
                                "\\N\ta\n",
                                "1\ta\nx\tb\n",
                                "1\t\\0\n",
                                "1\t\303(\n",
                                "1\t\0\n",
                                "\357\273\2771\ta\n",
                                "1\ta\\",
                                "1\t\\303\\251\n",
                                "x".repeat(200) + "\ta\n"),
                        cases(
                                "t FROM STDIN CSV",
                                "1,\n2,\"\"\n3,a\"b,\"\"\"c\n4, x \n",
                                "1,\"a\r\nb\"\r\n2,\\.\r\n",
                                "1,a\n2,\"b\nc\"\nx,d\n",
                                "1,\"open\n",
                                "1,a\n\\.\n2,b\n",
                                "\\.x,a\n",
                                "1,a\n2,b\rc\n",
                                "1;a\n",
                                "1,a,\n",
                                ",a\n"),
                        cases(
                                "t FROM STDIN (FORMAT csv, QUOTE '''', ESCAPE '\\', DELIMITER ';', NULL 'NA')",
                                "1;'a\\'b\\\\'\n2;NA\n3;'NA'\n4;a\\b\n"),
                        cases("t FROM STDIN (FORMAT csv, FORCE_NULL (s), FORCE_NOT_NULL (s))", "1,\n2,\"\"\n"),
                        cases("t FROM STDIN (FORMAT csv, HEADER match)", "n,s\n1,a\n", "n,S\n", "n\n", "n,\n", ""),
                        cases("t FROM STDIN (FORMAT csv, HEADER, ENCODING 'WIN1252')", "\351\n1,\200\351\n", ""),
                        cases("t FROM STDIN (HEADER match, DELIMITER '|')", "n|s\r\n1|a\r\n", "n|\\N\n", "n|s|x\n"),
                        cases("t (s, n) FROM STDIN (FORMAT csv, HEADER match)", "\"s\",n\na,1\n", "n,s\n"),
                        cases("t FROM STDIN CSV HEADER", "\357\273\277n,s\r\n1,a\r\n", "n,s", "\"a\nb\"\n1,a\n"),
                        cases("t FROM STDIN USING DELIMITERS '|' WITH NULL AS ''", "1|\n2|\\|\n"),
                        cases(
                                "t FROM STDIN WITH CSV QUOTE AS '''' ESCAPE '!' NULL 'NA' FORCE NOT NULL s",
                                "1,NA\n2,'a!'b'\n"),
                        cases("t FROM STDIN CSV FORCE NULL s ENCODING 'latin1'", "1,\"\"\n2,\351\n"),
                        // The second bytes of these characters are those of a backslash and a bar.
                        cases("t FROM STDIN (ENCODING 'SJIS', DELIMITER '|')", "1|\225\\.\203|\261\n2|\\\225\\\n"),
                        cases("t FROM STDIN (FORMAT csv, ESCAPE '\\', ENCODING 'BIG5')", "1,\"\263\\\"\n"),
                        cases("t FROM STDIN (ENCODING 'GB18030')", "1\t\2010\2056\201\\\n"),
                        cases("BINARY t (n) FROM STDIN", BINARY + "\0\1\0\0\0\4\0\0\0\7\377\377"),
                        cases("t FROM STDIN WHERE n > 1", "1\ta\n\\N\tb\n2\tc\n", "x\ta\n"),
                        cases("t FROM STDIN CSV WHERE t.s IS NOT NULL OR n / 2 = 1", "1,\n3,\n,a\n", "1,\n3,\n"),
                        cases("t (n) FROM STDIN WHERE s = 'none' AND n < 2", "1\n2\n"),
                        cases("keyed (code) FROM STDIN", "a\nb\n", "a\nb\na\n", "a\nold\n", "a\nlong\n", "\\N\n\\N\n"),
                        cases(
                                "keyed (s, n) FROM STDIN CSV HEADER",
                                "s,n\n\"a\nb\",5\nc,5\n",
                                "s,n\na,5\nb,-5\n",
                                "s,n\na,\n"),
                        cases("keyed (code) FROM STDIN WHERE code <> 'old'", "a\nb\nold\n"),
                        cases("t (n) FROM STDIN", "1\n"),
                        cases("t (s) FROM STDIN", "a\n"),
                        cases("t (s, n) FROM STDIN", "a\t1\n"),
                        cases("t (n, n) FROM STDIN", ""),
                        cases("t (absent) FROM STDIN", ""),
                        cases("t (n) FROM STDIN (FORMAT csv, FORCE_NULL (s))", ""),
                        cases("t FROM STDIN (QUOTE '\"')", ""),
                        cases("t FROM STDIN (DELIMITER '||')", ""),
                        cases("t FROM STDIN (FORMAT binary, HEADER)", ""),
                        cases(
                                "t (n) FROM STDIN (FORMAT binary)",
                                "1\n",
                                BINARY + "\0\1\0\0\0\4\0\0\0\7\377\377",
                                BINARY + "\0\2",
                                BINARY + "\0\1\0\0\0\2\0\7",
                                BINARY + "\0\1\0\0\0\5\0\0\0\0\7",
                                BINARY + "\0\1\0\0\0\4\0",
                                BINARY + "\377\377x"))
                .flatMap(cases -> cases);
    }

    private static Stream<Arguments> cases(String statement, String... data) {
        return Stream.of(data).map(bytes -> arguments("COPY " + statement, bytes));
    }

    @ParameterizedTest(name = "{index}: {0}")
    @MethodSource("inputs")
    void dataGivesTheRowsOrTheErrorThatPostgresGives(String statement, String data) {
        assertThat(outcome(LAKE, statement, data)).isEqualTo(outcome(POSTGRES, statement, data));
    }

    private static List<String> outcome(Endpoint server, String statement, String data) {
        try (WireClient client = server.wire()) {
            String table = statement.contains("keyed") ? "keyed" : "t";
            client.query(table.equals("t") ? "BEGIN" : KEYED).succeeded();
            Reply reply = client.copyIn(statement, data.getBytes(ISO_8859_1));
            if (!reply.all(Backend.ErrorResponse.class).isEmpty()) {
                Backend.ErrorResponse error = reply.error();
                return List.of(error.sqlState(), error.message(), String.valueOf(error.where()));
            }
            List<String> outcome = new ArrayList<>(reply.tags());
            outcome.addAll(
                    client.query("SELECT * FROM " + table + " ORDER BY n").lines());
            return outcome;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "csv", "binary"})
    void whatPostgresExportsLoadsUnchanged(String format) throws Exception {
        Endpoint lake = SharedGateway.freshSchema();
        Endpoint postgres = Postgres.shared().freshSchema();
        String create = """
                CREATE TABLE kinds (n int, b bool, big bigint, f float8, price numeric(12,3), wide numeric(38,10), s text,
                    raw bytea, d date, t time, ts timestamp, tz timestamptz, u uuid, j json, list text[])""";
        lake.execute(create);
        postgres.execute(create, """
                INSERT INTO kinds SELECT n, n % 2 = 0, n * -99999999999, 1.0 / n, (n - 1500) * 1.125, n * 1e20 / 7,
                    nullif(repeat(E'é"\\t,\\n', n % 5), ''), int4send(n), date '2000-01-01' - n * 11, time '00:00' + n * interval '1.5 s',
                    timestamp '1969-01-01' + n * interval '7.001 hours', timestamptz '2030-01-01' + n * interval '1 day',
                    md5(n::text)::uuid, json_build_object('n', n), ARRAY['a b', NULL, n::text]
                FROM generate_series(1, 3000) n""");
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        try (Connection source = postgres.jdbc();
                Connection target = lake.jdbc()) {
            source.unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut("COPY kinds TO STDOUT (FORMAT " + format + ")", data);
            assertThat(target.unwrap(PGConnection.class)
                            .getCopyAPI()
                            .copyIn(
                                    "COPY kinds FROM STDIN (FORMAT " + format + ")",
                                    new ByteArrayInputStream(data.toByteArray()),
                                    777))
                    .isEqualTo(3000);
        }
        String all = "SELECT * FROM kinds ORDER BY n";
        assertThat(lake.lines(all)).isEqualTo(postgres.lines(all));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "BINARY",
                "(ENCODING 'SJIS', HEADER)",
                "(FORMAT csv, ESCAPE '\\', DELIMITER '|', ENCODING 'SJIS')",
                "(ENCODING 'GB18030')",
                "CSV ENCODING 'EUC_JP'"
            })
    void exportHasPostgresBytesAndLoadsAgainCutAtEveryByte(String options) {
        String copy = "COPY (VALUES (1, E'表\\\\ポ\\r\\n\"'), (2, NULL), (3, 'ソ')) TO STDOUT " + options;
        try (WireClient lake = LAKE.wire();
                WireClient postgres = POSTGRES.wire()) {
            byte[][] bytes = singleBytes(lake.query(copy));
            assertThat(bytes).isDeepEqualTo(singleBytes(postgres.query(copy)));
            lake.query("BEGIN").succeeded();
            lake.copyIn("COPY t FROM STDIN " + options, bytes).succeeded();
            assertThat(lake.query("SELECT * FROM t ORDER BY n").lines())
                    .containsExactly("1|表\\ポ\r\n\"", "2|NULL", "3|ソ");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"n int, id int", "n int PRIMARY KEY, id serial"})
    void smallLoadOutlivesARollbackToALaterSavepoint(String columns) {
        try (WireClient lake = LAKE.wire()) {
            lake.query("BEGIN; CREATE TABLE kept (" + columns + ")").succeeded();
            lake.copyIn("COPY kept (n) FROM STDIN", "7\n8\n".getBytes(ISO_8859_1))
                    .succeeded();
            List<String> before = lake.query("SELECT * FROM kept ORDER BY n").lines();
            lake.query("SAVEPOINT s").succeeded();
            lake.copyIn("COPY kept (n) FROM STDIN", "9\n".getBytes(ISO_8859_1)).succeeded();
            lake.query("ROLLBACK TO s").succeeded();
            assertThat(lake.query("SELECT * FROM kept ORDER BY n").lines())
                    .hasSize(2)
                    .isEqualTo(before);
        }
    }

    private static byte[][] singleBytes(Reply export) {
        return export.succeeded().all(Backend.CopyData.class).stream()
                .flatMap(data -> IntStream.range(0, data.bytes().length).mapToObj(i -> new byte[] {data.bytes()[i]}))
                .toArray(byte[][]::new);
    }

    @Test
    void nestedValuesLoadFromWhatCopyToPrints() {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute("""
                CREATE TABLE nested AS SELECT {d: DATE '2030-01-02', b: '\\x00'::BLOB, l: [1.5, NULL], f: 'nan'::DOUBLE,
                    t: TIMESTAMPTZ '2030-01-02 03:04:05Z'} AS s, MAP {1: [{a: 'x"y'}]} AS m, [{a: 1}, NULL] AS l""");
        try (WireClient client = lake.wire()) {
            String data = client.query("COPY nested TO STDOUT").copied();
            client.copyIn("COPY nested FROM STDIN", data.getBytes(ISO_8859_1)).succeeded();
            assertThat(client.query("COPY nested TO STDOUT").copied())
                    .isNotEmpty()
                    .isEqualTo(data + data);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void binaryHeaderSharesTheFirstMessage(int rows) {
        String copy = "COPY (SELECT generate_series(1, %d)) TO STDOUT BINARY".formatted(rows);
        try (WireClient lake = LAKE.wire();
                WireClient postgres = POSTGRES.wire()) {
            assertThat(lake.query(copy).transcript())
                    .isEqualTo(postgres.query(copy).transcript());
        }
    }
}
