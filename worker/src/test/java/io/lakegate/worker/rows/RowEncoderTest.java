package io.lakegate.worker.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.sql.fragment.Sql;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowEncoderTest {
    private static final Database DATABASE = Database.open(Map.of());
    private static final Connection CONNECTION = DATABASE.connect();
    private static final int ROWS = 5000;
    private static final String MIXED = """
            SELECT i, CASE WHEN i % 7 > 0 THEN repeat('x', i % 90) END, DATE '1970-01-01' + i::INT,
                CASE WHEN i % 3 > 0 THEN [i, NULL] END, CASE WHEN i % 500 > 0 THEN i::DECIMAL(15, 2) END
            FROM range(5000) t(i)""";

    @AfterAll
    static void closeEngine() {
        CONNECTION.close();
        DATABASE.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5000, Integer.MAX_VALUE})
    void rowsAreExactAcrossChunksAndBatches(int limit) {
        assertThat(messages(MIXED, limit, stored -> dataRows(stored, Format.TEXT)))
                .map(body -> cells(body, bytes -> new String(bytes, UTF_8)))
                .isEqualTo(IntStream.range(0, ROWS)
                        .mapToObj(i -> mixedRow(i, "NULL"))
                        .toList());
    }

    @Test
    void copySendsOneMessageForEachRow() {
        assertThat(messages(MIXED, 5000, RowEncoderTest::copyRows))
                .map(body -> new String(body, UTF_8))
                .isEqualTo(IntStream.range(0, ROWS)
                        .mapToObj(i -> String.join("\t", mixedRow(i, "\\N")) + "\n")
                        .toList());
    }

    @Test
    void valuesThatDoubleWhenEscapedDoNotRunIntoTheNextRow() {
        String sql = "SELECT repeat('\\', i * i * 7), encode(repeat('\\', i * i * 7)) FROM range(120) t(i)";
        assertThat(messages(sql, 5000, RowEncoderTest::copyRows))
                .map(body -> new String(body, UTF_8))
                .isEqualTo(IntStream.range(0, 120)
                        .mapToObj(i -> "\\\\".repeat(i * i * 7) + "\t\\\\x" + "5c".repeat(i * i * 7) + "\n")
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"repeat('x', 100000)", "[repeat('x', 100000)]"})
    void encodingStopsAtTheRowThatPassesTheLimit(String wide) {
        try (Prepared prepared = CONNECTION.prepare(Sql.verbatim("SELECT " + wide + " FROM range(100)"));
                Result result = prepared.start();
                Chunk chunk = result.next()) {
            WireBuffer out = new WireBuffer();
            assertThat(dataRows(stored(result), Format.TEXT).encode(chunk, 10, 100, out, 250_000))
                    .isEqualTo(13);
        }
    }

    @Test
    void failureLeavesOnlyWholeMessages() {
        try (Prepared prepared =
                        CONNECTION.prepare(Sql.verbatim("SELECT i, [[1], range(1 + i // 200)] FROM range(300) t(i)"));
                Result result = prepared.start();
                Chunk chunk = result.next()) {
            WireBuffer out = new WireBuffer();
            RowEncoder encoder = dataRows(stored(result), Format.TEXT);
            assertFails(() -> encoder.encode(chunk, 0, 300, out, 1 << 20), SqlState.ARRAY_SUBSCRIPT_ERROR);
            assertThat(split(out)).hasSizeBetween(100, 200);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            -1                 | OID     | -1 | 4294967295            | ffffffff
            4294967295         | OID     | -1 | 4294967295            | ffffffff
            7::HUGEINT         | INT8    | -1 | 7                     | 0000000000000007
            7::BIGINT          | INT2    | -1 | 7                     | 0007
            10000              | NUMERIC | -1 | 10000                 | 00010001000000000001
            7                  | TEXT    | -1 | 7                     | 37
            'ab'               | CHAR    | -1 | a                     | 61
            ''                 | CHAR    | -1 | ``                    | 00
            'é'                | BPCHAR  |  7 | `é  `                 | c3a92020
            'ab'               | NAME    | -1 | ab                    | 6162
            '[1e1,2]'          | JSONB   | -1 | [10, 2]               | 015b31302c20325d
            '[1e1,2]'::JSON    | JSONB   | -1 | [10, 2]               | 015b31302c20325d
            [1, 2]             | JSON    | -1 | [1, 2]                | 5b312c20325d
            """)
    void shownTypeDecidesTheForm(String value, BaseType base, int modifier, String text, String binary) {
        PgType shown = new PgType(base, false, modifier);
        assertThat(shownAs(value, shown, Format.TEXT, bytes -> new String(bytes, UTF_8)))
                .isEqualTo(text);
        assertThat(shownAs(value, shown, Format.BINARY, HexFormat.of()::formatHex))
                .isEqualTo(binary);
    }

    @ParameterizedTest
    @CsvSource({"32768, INT2", "2147483648, INT4", "9223372036854775808::UBIGINT, INT8", "4294967296, OID"})
    void numberThatTheShownTypeCannotHoldIsAnError(String value, BaseType base) {
        for (Format format : Format.values()) {
            assertFails(
                    () -> shownAs(value, PgType.of(base), format, Arrays::toString),
                    SqlState.NUMERIC_VALUE_OUT_OF_RANGE);
        }
    }

    @Test
    void typeOfAnotherStorageIsRefused() {
        assertThatThrownBy(() -> shownAs("1", PgType.of(BaseType.UUID), Format.TEXT, Arrays::toString))
                .hasMessage("DuckDB's INTEGER cannot be sent as uuid");
    }

    @ParameterizedTest
    @ValueSource(ints = {255, 256, 65_535, 65_536})
    void enumOfAnySizeGivesItsLabel(int size) {
        CONNECTION.execute(
                Sql.verbatim("CREATE TYPE e%d AS ENUM (SELECT 'v' || i FROM range(%<d) t(i))".formatted(size)));
        assertThat(texts("SELECT ('v' || i)::e%d FROM range(%<d - 2, %<d) t(i)".formatted(size)))
                .containsExactly(List.of("v" + (size - 2)), List.of("v" + (size - 1)));
    }

    @Test
    void everyTypeOfTheEngineIsSentInBothFormats() {
        for (Format format : Format.values()) {
            // The lists of lists in there are ragged, and the earliest dates have no binary form.
            String sql =
                    "SELECT COLUMNS(c -> NOT regexp_matches(c, 'nested|list|^date$|^timestamp')) FROM test_all_types()";
            assertThat(messages(sql, 5000, stored -> dataRows(stored, format))).hasSize(3);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"date", "timestamp"})
    void dateBeforeTheRangeOfTheBinaryFormIsAnError(String column) {
        String sql = "SELECT \"%s\" FROM test_all_types()".formatted(column);
        assertFails(
                () -> messages(sql, 1, stored -> dataRows(stored, Format.BINARY)), SqlState.DATETIME_FIELD_OVERFLOW);
    }

    @Test
    void variantReadsLikeTheValueThatItWasMadeFrom() {
        String columns = "COLUMNS(* EXCLUDE (map, \"union\"))";
        assertThat(texts("SELECT {'v': %s::VARIANT} FROM test_all_types()".formatted(columns)))
                .isEqualTo(texts("SELECT {'v': %s} FROM test_all_types()".formatted(columns)));
    }

    private static List<String> mixedRow(int i, String nullText) {
        return List.of(
                "" + i,
                i % 7 > 0 ? "x".repeat(i % 90) : nullText,
                LocalDate.ofEpochDay(i).toString(),
                i % 3 > 0 ? "{" + i + ",NULL}" : nullText,
                i % 500 > 0 ? i + ".00" : nullText);
    }

    private static void assertFails(Runnable action, SqlState state) {
        assertThatThrownBy(action::run)
                .isInstanceOfSatisfying(
                        SqlException.class, e -> assertThat(e.state()).isEqualTo(state));
    }

    private static String shownAs(String value, PgType shown, Format format, Function<byte[], String> read) {
        List<byte[]> rows = messages(
                "SELECT " + value,
                1,
                stored -> RowEncoder.dataRows(stored, List.of(shown), List.of(format), ValueStyle.DEFAULT));
        return cells(rows.getFirst(), read).getFirst();
    }

    private static List<List<String>> texts(String sql) {
        return messages(sql, 5000, stored -> dataRows(stored, Format.TEXT)).stream()
                .map(body -> cells(body, bytes -> new String(bytes, UTF_8)))
                .toList();
    }

    private static RowEncoder dataRows(List<DuckType> stored, Format format) {
        return RowEncoder.dataRows(stored, own(stored), Collections.nCopies(stored.size(), format), ValueStyle.DEFAULT);
    }

    private static RowEncoder copyRows(List<DuckType> stored) {
        CopyOptions options = CopyOptions.of(List.of(), false);
        return RowEncoder.copyRows(
                stored, own(stored), options, Collections.nCopies(stored.size(), "c"), ValueStyle.DEFAULT);
    }

    private static List<PgType> own(List<DuckType> stored) {
        return stored.stream().map(ColumnTypes::of).toList();
    }

    private static List<DuckType> stored(Result result) {
        return result.columns().stream().map(DuckType.Field::type).toList();
    }

    /** The bodies of the messages. The buffer is emptied whenever the encoder stops, as a session would do. */
    private static List<byte[]> messages(String sql, int limit, Function<List<DuckType>, RowEncoder> encoding) {
        List<byte[]> bodies = new ArrayList<>();
        try (Prepared prepared = CONNECTION.prepare(Sql.verbatim(sql));
                Result result = prepared.start()) {
            RowEncoder encoder = encoding.apply(stored(result));
            WireBuffer out = new WireBuffer();
            for (Chunk chunk = result.next(); chunk != null; chunk = result.next()) {
                for (int row = 0; row < chunk.size(); out.clear(16)) {
                    row = encoder.encode(chunk, row, chunk.size(), out, limit);
                    bodies.addAll(split(out));
                }
                chunk.close();
            }
        }
        return bodies;
    }

    private static List<byte[]> split(WireBuffer out) {
        List<byte[]> bodies = new ArrayList<>();
        for (ByteBuffer bytes = out.view(); bytes.hasRemaining(); bytes.get(bodies.getLast())) {
            assertThat((char) bytes.get()).isIn('D', 'd');
            bodies.add(new byte[bytes.getInt() - 4]);
        }
        return bodies;
    }

    private static List<String> cells(byte[] body, Function<byte[], String> read) {
        ByteBuffer bytes = ByteBuffer.wrap(body);
        List<String> cells = new ArrayList<>();
        for (int left = bytes.getShort(); left > 0; left--) {
            int length = bytes.getInt();
            byte[] value = new byte[Math.max(length, 0)];
            bytes.get(value);
            cells.add(length < 0 ? "NULL" : read.apply(value));
        }
        assertThat(bytes.remaining()).isZero();
        return cells;
    }
}
