package io.lakegate.it.remedy;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.ReleasedLake;
import io.lakegate.it.harness.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BoundsIT {
    private static final String USERS = "users: {u: {password: p, tenants: {%s}}}\n";

    private static final List<History> HISTORIES = List.of(
            new History(
                    "SELECT count(*) FROM late WHERE v > 10",
                    "3",
                    "CREATE TABLE late AS SELECT CASE WHEN i > 125000 THEN i END AS v FROM generate_series(1, 125003) s(i)",
                    "INSERT INTO late VALUES (5)"),
            new History(
                    "SELECT count(*) FROM blank WHERE v = 2",
                    "1",
                    "CREATE TABLE blank (v int)",
                    "BEGIN; INSERT INTO blank VALUES (NULL); SELECT * FROM blank; INSERT INTO blank VALUES (2); COMMIT",
                    "INSERT INTO blank VALUES (5)"),
            new History(
                    "SELECT count(*) FROM grown WHERE c IS NULL",
                    "1",
                    "CREATE TABLE grown (id int)",
                    "BEGIN; INSERT INTO grown VALUES (1); ALTER TABLE grown ADD c int; INSERT INTO grown VALUES (2, 50); COMMIT"),
            new History(
                    "SELECT count(*) FROM made WHERE c IS NULL",
                    "1",
                    "BEGIN; CREATE TABLE made AS SELECT 1 AS id; ALTER TABLE made ADD c int;"
                            + " INSERT INTO made VALUES (2, 50); COMMIT"),
            new History(
                    "SELECT max(x) FROM widened",
                    "70000",
                    "CREATE TABLE widened AS SELECT 70000 AS x",
                    "BEGIN; ALTER TABLE widened ALTER x TYPE bigint; INSERT INTO widened VALUES (2); COMMIT",
                    "INSERT INTO widened VALUES (500)"));

    private static Output doctor(Gateway gateway) {
        return gateway.command("doctor", "t", "--config", gateway.configFile().toString())
                .run();
    }

    @Test
    void aPlainDuckDbMisreadsWhatItHasWritten() throws SQLException {
        History.assertPlainDuckDbGetsWrong(HISTORIES);
    }

    @Test
    void aPlainDuckDbReadsWhatLakegateHasCommitted() throws SQLException {
        Endpoint server = Postgres.shared().freshDatabase();
        Path folder = Scratch.directory();
        Map<String, String> targets = Map.of(
                "file", folder + "/lake.db",
                "lite", "sqlite:" + folder + "/lake.sqlite",
                "server", PlainDuckDb.target(server));
        try (Gateway gateway = Gateway.start(USERS.formatted("file: owner, lite: owner, server: owner")
                + """
                tenants:
                  file: {cache: {size: 0}, catalog: {path: %s/lake.db}, storage: {path: file}}
                  lite: {cache: {size: 0}, catalog: {type: sqlite, path: %1$s/lake.sqlite}, storage: {path: lite}}
                  server: {cache: {size: 0}, catalog: %s}
                """.formatted(folder, server.catalogYaml()))) {
            for (String tenant : targets.keySet()) {
                Endpoint lake = gateway.endpoint(tenant, "u", "p");
                HISTORIES.forEach(history -> lake.execute(history.statements()));
                lake.execute(
                        "CREATE TABLE thinned AS SELECT i FROM generate_series(1, 1000) i",
                        "DELETE FROM thinned WHERE i <= 990",
                        "CHECKPOINT");
            }
            gateway.stop();
            for (String target : targets.values()) {
                try (Connection duck = PlainDuckDb.attach(target, "")) {
                    Jdbc.execute(duck, "USE lake.public");
                    for (History history : HISTORIES) {
                        assertThat(Jdbc.lines(duck, history.query()))
                                .as(history.query())
                                .containsExactly(history.answer());
                    }
                    String deleted = Jdbc.lines(
                                    duck,
                                    "SELECT max(snapshot_id) FROM lake.snapshots()"
                                            + " WHERE changes::TEXT LIKE '%deleted_from%'")
                            .getFirst();
                    assertThat(Jdbc.lines(
                                    duck,
                                    "SELECT count(*) FROM thinned AT (VERSION => %s - 1) WHERE i < 500"
                                            .formatted(deleted)))
                            .containsExactly("499");
                }
            }
        }
    }

    @Test
    void aLakeThatTheFirstReleaseSpoiltIsRepairedWhenOpened() throws IOException, SQLException {
        Map<String, String> answers = Map.of(
                "SELECT count(*) FROM late WHERE v > 10", "890",
                "SELECT max(x) FROM widened", "70000",
                "SELECT max(x) FROM reals", "0.30000001192092896",
                "SELECT count(*) FROM grown WHERE c IS NULL", "1",
                "SELECT count(*) FROM titles WHERE v > 'Version z'", "1");
        try (Gateway gateway = ReleasedLake.configured("wrong-bounds")) {
            Output report = doctor(gateway);
            assertThat(report.out().lines().filter(line -> line.startsWith("wrong bounds in public.")))
                    .map(line -> line.substring(line.indexOf('.') + 1, line.indexOf(':')))
                    .containsExactly("grown", "late", "reals", "titles", "widened");

            Endpoint lake = gateway.start().endpoint("t", "u", "p");
            answers.forEach(
                    (query, answer) -> assertThat(lake.lines(query)).as(query).containsExactly(answer));
            doctor(gateway).succeeded();
            gateway.stop();

            try (Connection duck = ReleasedLake.inPlainDuckDb(gateway)) {
                for (String query : answers.keySet()) {
                    assertThat(Jdbc.lines(duck, query)).as(query).containsExactly(answers.get(query));
                }
                assertThat(Jdbc.lines(duck, """
                        SELECT min_value, max_value FROM __ducklake_metadata_lake.ducklake_table_column_stats
                        JOIN __ducklake_metadata_lake.ducklake_table USING (table_id)
                        WHERE table_name = 'sound' ORDER BY column_id""")).containsExactly("1|9", "O'Neill|Room 4");
            }
        }
    }

    @Test
    void theDoctorFindsBoundsOfEachTypeThatAreTooNarrowAndItsRemedyCures() {
        Endpoint catalog = Postgres.shared().freshDatabase();
        try (Gateway gateway = Gateway.start(
                USERS.formatted("t: owner") + "tenants: {t: {catalog: %s}}".formatted(catalog.catalogYaml()))) {
            Endpoint lake = gateway.endpoint("t", "u", "p");
            for (String table : List.of("in_file", "in_table")) {
                lake.execute("""
                        CREATE TABLE %s AS SELECT i, (i / 4.0)::numeric(30,10) AS n, i::real / 3 AS r, i::text AS t,
                          date '2020-01-01' + i AS d, to_timestamp(i) AS ts, i > 9 AS b, ARRAY[i] AS a
                        FROM generate_series(9, 10) i""".formatted(table));
            }
            lake.execute(
                    "CREATE TABLE endless (x float8, y real)",
                    "INSERT INTO endless VALUES (1, 1), ('Infinity', '-Infinity')",
                    "INSERT INTO endless VALUES ('Infinity', '-Infinity')",
                    "INSERT INTO endless VALUES ('-Infinity', 'Infinity'), ('Infinity', 'NaN')");
            doctor(gateway).succeeded();
            String narrow = "UPDATE ducklake_%s_column_stats SET max_value = min_value"
                    + " WHERE table_id = (SELECT table_id FROM ducklake_table WHERE table_name = 'in_%1$s')";
            catalog.execute(narrow.formatted("file"), narrow.formatted("table"));

            assertThat(doctor(gateway).out())
                    .contains(
                            "in_file: the statistics of i, n, r, t, d, ts, b, element do not",
                            "in_table: the statistics of i, n, r, t, d, ts, b, element do not",
                            "CALL lakegate.repair_bounds();");
            lake.execute("CALL lakegate.repair_bounds()");

            doctor(gateway).succeeded();
            assertThat(lake.lines("SELECT i FROM in_file WHERE i > 9")).containsExactly("10");
        }
    }
}
