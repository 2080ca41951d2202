package io.lakegate.it.remedy;

import static io.lakegate.it.harness.Lakes.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.WireClient;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Tables that a plain DuckDB has changed in the ways that Lakegate avoids. */
class ForeignHistoriesIT {
    private static final Endpoint CATALOG = Postgres.shared().freshDatabase();

    @AutoClose
    private static final Gateway GATEWAY = Gateway.start("""
            users: {u: {password: p, tenants: {t: owner}}}
            tenants: {t: {catalog: %s}}""".formatted(CATALOG.catalogYaml()));

    /** Each finds one row. */
    private static final List<String> FILTERS = List.of(
            "bucketed %s WHERE id = 23",
            "rehashed %s WHERE id = 23",
            "finer %s WHERE n > 4.7",
            "doubled %s WHERE x > 0.3",
            "dated %s WHERE d < '2024-05-06 07:00'",
            "beside %s WHERE x <> 4",
            "early %s WHERE x > 1");

    private static final String HISTORY = """
            CREATE TABLE bucketed AS SELECT unnest(ARRAY[1, 23, 40]) AS id;
            ALTER TABLE bucketed SET PARTITIONED BY (bucket(3, id));
            CREATE TABLE rehashed (id INT);
            ALTER TABLE rehashed SET PARTITIONED BY (bucket(64, id));
            INSERT INTO rehashed VALUES (1), (23), (40);
            ALTER TABLE rehashed ALTER id TYPE DECIMAL(14, 2);
            CREATE TABLE finer AS SELECT unnest(ARRAY[1, 5]) AS n;
            ALTER TABLE finer ALTER n TYPE DECIMAL(14, 2);
            CREATE TABLE doubled AS SELECT unnest(['0', '0.3'])::REAL AS x;
            ALTER TABLE doubled ALTER x TYPE DOUBLE;
            CREATE TABLE dated AS SELECT unnest(['2024-05-06', '2030-01-01'])::DATE AS d;
            ALTER TABLE dated ALTER d TYPE TIMESTAMP;
            CREATE TABLE filled AS SELECT 1 AS id;
            ALTER TABLE filled ADD d INT DEFAULT 6;
            BEGIN; ALTER TABLE filled ALTER d TYPE DOUBLE; ALTER TABLE filled RENAME d TO e; COMMIT;
            CREATE TABLE sorted AS SELECT 'gone' AS first, range AS n FROM range(100);
            ALTER TABLE sorted SET SORTED BY (n);
            ALTER TABLE sorted DROP first;
            DELETE FROM sorted WHERE n > 2;
            CREATE TABLE beside AS SELECT unnest(['4', 'NaN'])::DOUBLE AS x;
            CREATE TABLE early AS SELECT if(range = 0, 'NaN'::DOUBLE, 1) AS x FROM range(260000)""";

    private static Endpoint lake() {
        return GATEWAY.endpoint("t", "u", "p");
    }

    private static Connection plain() throws SQLException {
        Connection duck = PlainDuckDb.attach(PlainDuckDb.target(CATALOG), "DATA_INLINING_ROW_LIMIT 0");
        Jdbc.execute(duck, "USE lake.public");
        return duck;
    }

    private static Output doctor() {
        return GATEWAY.command("doctor", "t", "--config", GATEWAY.configFile().toString())
                .run();
    }

    private static String count(String filter, String version) {
        return "SELECT count(*) FROM " + filter.formatted(version);
    }

    private static void assertPlainCounts(String count) throws SQLException {
        try (Connection duck = plain()) {
            for (String filter : FILTERS) {
                assertThat(Jdbc.lines(duck, count(filter, ""))).as(filter).containsExactly(count);
            }
        }
    }

    @Test
    void lakegateReadsThemRightAtOnceAndRepairsThemWhenItOpensTheLake() throws SQLException {
        lake().execute("SELECT 1");
        try (Connection duck = plain()) {
            Jdbc.execute(duck, HISTORY.split(";"));
        }
        assertPlainCounts("0");
        String then = "AT (VERSION => %s)"
                .formatted(lake().lines("SELECT max(snapshot_id) FROM lakegate.snapshots")
                        .getFirst());
        FILTERS.forEach(
                filter -> assertThat(lake().lines(count(filter, ""))).as(filter).containsExactly("1"));
        assertThat(doctor().out())
                .contains("stale files in public.bucketed", "stale files in public.finer")
                .contains("wrong bounds in public.beside", "wrong bounds in public.early");

        GATEWAY.restart();

        FILTERS.forEach(filter ->
                assertThat(lake().lines(count(filter, then))).as(filter).containsExactly("1"));
        assertPlainCounts("1");
        assertThat(lake().lines("SELECT e FROM filled")).containsExactly("6");
        lake().execute("CHECKPOINT");
        doctor().succeeded();
    }

    @Test
    void aRepairThatFailsIsTriedAgainAndNoSessionGetsWrongRowsMeanwhile() throws SQLException {
        lake().execute("SELECT 1");
        try (Connection duck = plain()) {
            Jdbc.execute(duck, """
                    CREATE TABLE stuck AS SELECT unnest([2, 8]) AS n, 1 AS other, {'f': 3} AS s;
                    ALTER TABLE stuck ALTER n TYPE DECIMAL(12, 1);
                    ALTER TABLE stuck ALTER s TYPE STRUCT(f DECIMAL(12, 1));
                    CREATE VIEW stuck_high AS SELECT n FROM stuck WHERE n > 7.6;
                    ALTER TABLE stuck ADD d INT DEFAULT 9;
                    BEGIN; ALTER TABLE stuck ALTER d TYPE BIGINT; ALTER TABLE stuck RENAME d TO e; COMMIT""".split(";"));
        }
        CATALOG.execute(
                "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'out of order'; END$$",
                "CREATE TRIGGER refuse BEFORE UPDATE ON ducklake_column EXECUTE FUNCTION refuse()",
                "CREATE TRIGGER refuse BEFORE INSERT ON ducklake_data_file EXECUTE FUNCTION refuse()");
        try {
            GATEWAY.restart();
            assertThat(lake().psql("SELECT e FROM stuck").err()).contains("the repair failed", "out of order");

            CATALOG.execute("DROP TRIGGER refuse ON ducklake_column");
            try (WireClient client = lake().wire()) {
                assertThat(client.query("SELECT n, e FROM stuck WHERE n > 7.6 AND n < 9.1")
                                .lines())
                        .containsExactly("8.0|9");
                assertRefused(client, "55000", "SELECT * FROM stuck_high");
                client.query("SET lakegate.dialect = duckdb").succeeded();
                assertRefused(client, "55000", "DELETE FROM stuck WHERE n <= 7.6", "FROM stuck WHERE s.f > 2.6");
                assertThat(client.query("SELECT count(*) FROM stuck WHERE other = 1")
                                .value())
                        .isEqualTo("2");
            }
        } finally {
            CATALOG.execute("DROP FUNCTION refuse CASCADE");
        }
        GATEWAY.restart();

        assertThat(lake().lines("SELECT * FROM stuck_high")).containsExactly("8.0");
    }

    @Test
    void inlinedRowsThatAreOlderThanTheirTypeAreWrittenAgain() throws SQLException {
        lake().execute("SELECT 1");
        try (Connection duck = PlainDuckDb.openLake(CATALOG)) {
            Jdbc.execute(
                    duck,
                    "CREATE TABLE lake.public.few (n INT)",
                    "INSERT INTO lake.public.few VALUES (2), (8)",
                    "ALTER TABLE lake.public.few ALTER n TYPE DECIMAL(12, 1)");
        }
        String query = "SELECT n FROM few WHERE n > 7.6";
        try (WireClient client = lake().wire()) {
            assertThat(client.query(query).lines()).containsExactly("8.0");
            client.query("SET lakegate.dialect = duckdb").succeeded();
            assertRefused(client, "55000", query);
        }
        GATEWAY.restart();
        try (WireClient client = lake().wire()) {
            client.query("SET lakegate.dialect = duckdb").succeeded();
            assertThat(client.query(query).lines()).containsExactly("8.0");
        }
    }

    @Test
    void aPlainDuckDbFindsTheNaNsThatLakegateHasWritten() throws SQLException {
        lake().execute(
                        "CREATE TABLE nans (k int, x float8)",
                        "INSERT INTO nans VALUES (1, 4), (1, 'NaN')",
                        "INSERT INTO nans SELECT 2, CASE WHEN n = 1 THEN 'NaN'::float8 ELSE 4 END FROM generate_series(1, 260000) n",
                        "CREATE TABLE copied AS SELECT * FROM nans WHERE k = 2 ORDER BY x DESC");

        try (Connection duck = plain()) {
            assertThat(Jdbc.lines(duck, "SELECT k FROM nans WHERE x <> 4 ORDER BY k"))
                    .containsExactly("1", "2");
            assertThat(Jdbc.lines(duck, "SELECT k FROM copied WHERE x > 4")).containsExactly("2");
        }
    }

    @Test
    void aHugeintColumnRefusesWhatItWouldRound() throws SQLException {
        String large = "9007199254740993";
        lake().execute("SELECT 1");
        try (Connection duck = plain()) {
            Jdbc.execute(duck, "CREATE TABLE huge (h HUGEINT)");
        }
        try (WireClient client = lake().wire()) {
            client.query("INSERT INTO huge VALUES (7)").succeeded();

            assertRefused(
                    client, "22003", "INSERT INTO huge VALUES (%s)".formatted(large), "UPDATE huge SET h = " + large);
            assertThat(List.of(
                            client.extended("INSERT INTO huge VALUES ($1::bigint)", large),
                            client.copyIn("COPY huge FROM STDIN", (large + "\n").getBytes(StandardCharsets.UTF_8)),
                            client.query(
                                    "SET lakegate.dialect = duckdb; INSERT INTO huge VALUES (%s)".formatted(large))))
                    .allMatch(reply -> reply.error().sqlState().equals("22003"));
            client.query("ALTER TABLE huge ALTER h TYPE numeric(38,0); INSERT INTO huge VALUES (%s)".formatted(large))
                    .succeeded();
            assertThat(client.query("SELECT h FROM huge ORDER BY h").lines()).containsExactly("7", large);
        }
    }
}
