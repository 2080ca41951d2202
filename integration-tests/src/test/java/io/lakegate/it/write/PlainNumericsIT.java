package io.lakegate.it.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Moving the point of a plain numeric column, where differential/stored-numerics.sql cannot. */
class PlainNumericsIT {

    private static final String TINY = "0.0000000000000000000001";
    private static final String HUGE = "150000000000000000000000";

    private final Endpoint lake = Lakes.fresh(Catalog.POSTGRES);

    /** Each copy of a table is a new table to DuckLake. */
    private int tablesEverMade() {
        return Integer.parseInt(lake.lines("""
                SELECT count(*) FROM lakegate.snapshots WHERE changes::text LIKE '%%tables_created%%%s.t%%'""".formatted(lake.schema())).getFirst());
    }

    @ParameterizedTest
    @CsvSource({"'', 3", "PRIMARY KEY, 3", "'', 200000"})
    void aCopyThatMeetsAMisfitLateLoadsEveryRow(String key, int before) {
        lake.execute("CREATE TABLE t (id int %s, v numeric, a numeric[])".formatted(key));
        StringBuilder data = new StringBuilder();
        IntStream.range(0, before).forEach(id -> data.append(id).append("\t1.5\t{2}\n"));
        data.append("-1\t%s\t{NULL,%s}\n-2\t\\N\t\\N\n".formatted(TINY, HUGE));
        try (WireClient client = lake.wire()) {
            assertThat(client.copyIn("COPY t FROM STDIN", data.toString().getBytes(UTF_8))
                            .succeeded()
                            .all(Backend.CommandComplete.class))
                    .containsExactly(new Backend.CommandComplete("COPY " + (before + 2)));
        }

        assertThat(lake.lines("SELECT v, a, count(*) FROM t GROUP BY 1, 2 ORDER BY 1"))
                .containsExactly("%s|{NULL,%s}|1".formatted(TINY, HUGE), "1.5|{2}|" + before, "NULL|NULL|1");
    }

    @Test
    void aCopyInABlockSurvivesASavepoint() {
        lake.execute("CREATE TABLE t (v numeric)");
        try (WireClient client = lake.wire()) {
            client.query("BEGIN; INSERT INTO t VALUES (1)").succeeded();
            client.copyIn("COPY t FROM STDIN", ("2\n" + HUGE + "\n").getBytes(UTF_8))
                    .succeeded();
            client.query("SAVEPOINT s; DELETE FROM t; ROLLBACK TO s; COMMIT").succeeded();
        }

        assertThat(lake.lines("SELECT v FROM t ORDER BY v")).containsExactly("1", "2", HUGE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "json"})
    void aFileThatDuckDbReadsIsNotRounded(String format) {
        Endpoint withFiles = Lakes.fresh(Catalog.DUCKDB);
        Path file = Lakes.OUTBOX.resolve(Scratch.name("numbers") + "." + format);
        withFiles.execute(
                "CREATE TABLE t (v numeric)",
                "COPY (SELECT 1e-22::float8 AS v) TO '%s'".formatted(file),
                "COPY t FROM '%s'".formatted(file));

        assertThat(withFiles.lines("SELECT v FROM t")).containsExactly(TINY);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t VALUES (?, ?)",
                "INSERT INTO t VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET v = excluded.v"
            })
    void aBatchOfEverLongerValuesIsExact(String insert) throws SQLException {
        lake.execute("CREATE TABLE t (id int PRIMARY KEY, v numeric)");
        List<String> values = IntStream.range(0, 37)
                .mapToObj(digits -> BigDecimal.ONE.movePointLeft(digits).toPlainString())
                .toList();
        try (Connection connection = lake.jdbc();
                PreparedStatement statement = connection.prepareStatement(insert)) {
            for (int id = 0; id < values.size(); id++) {
                statement.setInt(1, id);
                statement.setBigDecimal(2, new BigDecimal(values.get(id)));
                statement.addBatch();
            }
            assertThat(statement.executeBatch()).containsOnly(1);
        }

        assertThat(lake.lines("SELECT v FROM t ORDER BY id")).isEqualTo(values);
    }

    @Test
    void writersThatAllNeedRoomCopyTheTableOnce() throws Exception {
        lake.execute("CREATE TABLE t (v numeric)");
        Callable<Void> writer = () -> {
            try (WireClient client = lake.wire()) {
                client.extended("INSERT INTO t VALUES ($1)", "1").succeeded();
                client.query("BEGIN; INSERT INTO t VALUES (%s); COMMIT".formatted(TINY))
                        .succeeded();
                client.extended("INSERT INTO t VALUES ($1)", TINY).succeeded();
            }
            return null;
        };
        Callable<Void> loader = () -> {
            try (WireClient client = lake.wire()) {
                client.copyIn("COPY t FROM STDIN", ("1\n" + TINY + "\n").getBytes(UTF_8))
                        .succeeded();
            }
            return null;
        };
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            for (Future<Void> done : threads.invokeAll(List.of(writer, loader, writer, loader, writer))) {
                done.get();
            }
        }

        assertThat(lake.lines("SELECT v, count(*) FROM t GROUP BY v ORDER BY v"))
                .containsExactly(TINY + "|8", "1|5");
        assertThat(tablesEverMade()).isEqualTo(2);
    }

    @Test
    void aMoveWaitsForAnOpenWriterAndKeepsItsRows() {
        lake.execute("CREATE TABLE t (v numeric)");
        try (WireClient open = lake.wire();
                WireClient mover = lake.wire();
                WireClient watcher = lake.wire()) {
            open.query("BEGIN; INSERT INTO t VALUES (1)").succeeded();
            mover.startWaiting("INSERT INTO t SELECT " + HUGE, watcher);
            open.query("COMMIT").succeeded();
            mover.readUntilReady().succeeded();
        }

        assertThat(lake.lines("SELECT v FROM t ORDER BY v")).containsExactly("1", HUGE);
    }

    @Test
    void valuesThatNeedMoreThan38DigitsTogetherAreRefused() {
        lake.execute("CREATE TABLE t (v numeric)", "INSERT INTO t VALUES (%s)".formatted(HUGE));
        try (WireClient client = lake.wire()) {
            Lakes.assertRefused(
                    client,
                    "22003",
                    "INSERT INTO t VALUES (%s)".formatted(TINY),
                    "INSERT INTO t SELECT 1 / 3.0",
                    "INSERT INTO t VALUES (1e38)",
                    "INSERT INTO t VALUES ('NaN')",
                    "CREATE TABLE u AS SELECT (ARRAY['%s', '%s'])[i]::numeric FROM generate_series(1, 2) i"
                            .formatted(TINY, HUGE),
                    "ALTER TABLE t ALTER v RESERVE DIGITS (0, 15)");
            assertThat(client.copyIn("COPY t FROM STDIN", (TINY + "\n").getBytes(UTF_8))
                            .error()
                            .sqlState())
                    .isEqualTo("22003");

            Lakes.after(client, "DELETE FROM t", "INSERT INTO t VALUES (%s)".formatted(TINY));
        }
        assertThat(lake.lines("SELECT v FROM t")).containsExactly(TINY);
    }

    @Test
    void reservedDigitsSpareALaterWriteTheCopy() {
        try (WireClient client = lake.wire()) {
            String before = Lakes.after(client, "CREATE TABLE t (v numeric)", "INSERT INTO t VALUES (1.5)");
            String after =
                    Lakes.after(client, "ALTER TABLE t ALTER v RESERVE DIGITS (30, 2)", "INSERT INTO t VALUES (1e29)");

            assertThat(tablesEverMade()).isEqualTo(2);
            assertThat(client.query("SELECT v FROM t AT (VERSION => %s)".formatted(before))
                            .lines())
                    .containsExactly("1.5");
            assertThat(client.query("SELECT v FROM table_changes('t', %1$s, %1$s)".formatted(after))
                            .lines())
                    .containsExactly("1" + "0".repeat(29));
        }
    }

    @Test
    void anIntegerOfDuckDbsHasNoPointToMove() {
        lake.execute("CREATE TABLE t (v ubigint)", "INSERT INTO t VALUES (1.5)");

        assertThat(lake.lines("SELECT v FROM t")).containsExactly("2");
    }

    @Test
    void anotherSessionsTemporaryViewFollowsAMove() {
        lake.execute("CREATE TABLE t (v numeric)");
        try (WireClient client = lake.wire()) {
            client.query("CREATE TEMP VIEW seen AS SELECT v FROM t WHERE v > 0").succeeded();
            lake.execute("INSERT INTO t VALUES (%s)".formatted(TINY));

            assertThat(client.query("SELECT v FROM seen").lines()).containsExactly(TINY);
        }
    }

    @Test
    void aQuotientGoesToParquetWithAllItsDigits() {
        Endpoint withFiles = Lakes.fresh(Catalog.DUCKDB);
        Path file = Lakes.OUTBOX.resolve(Scratch.name("quotients") + ".parquet");
        String copy =
                "COPY (SELECT n, 1.0 / n AS q, ARRAY[2.0 / n] AS a FROM (VALUES (3), (30000)) v (n) ORDER BY n) TO '%s'"
                        .formatted(file);
        try (WireClient client = withFiles.wire()) {
            Lakes.assertRefused(client, "22003", copy.replace("(3)", "(1e-20)"));
            client.query("BEGIN; %1$s; %1$s; COMMIT".formatted(copy)).succeeded();

            assertThat(client.query("SELECT n, q = 1.0 / n, a[1] = 2.0 / n FROM read_parquet('%s')".formatted(file))
                            .lines())
                    .containsExactly("3|t|t", "30000|t|t");
        }
    }

    @Test
    void whatCannotBeExactIsRefused() {
        lake.execute("CREATE TABLE t (v numeric)", "CREATE SEQUENCE s");
        try (WireClient client = lake.wire()) {
            Lakes.assertRefused(
                    client,
                    "22003",
                    "INSERT INTO t VALUES (1e-30), (1e15)",
                    "CREATE TABLE u AS SELECT n::numeric FROM unnest(ARRAY['1e-30', '1e15']) n",
                    "SELECT count(*) OVER (ORDER BY n / 3e20 RANGE 1 PRECEDING) FROM generate_series(1, 2) n");
            Lakes.assertRefused(
                    client, "0A000", "INSERT INTO t SELECT nextval('s') + currval('s') FROM generate_series(1, 3)");
        }
    }
}
