package io.lakegate.it.upkeep;

import static io.lakegate.it.upkeep.UpkeepGateway.parquetFiles;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.PlainDuckDb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DoctorIT {
    private static Output doctor(Gateway gateway, String tenant) {
        return gateway.command(
                        "doctor", tenant, "--config", gateway.configFile().toString())
                .run();
    }

    private static String[] remedies(Output report) {
        return report.out().lines().filter(line -> line.startsWith("    ")).toArray(String[]::new);
    }

    @ParameterizedTest
    @ValueSource(strings = {"on_duckdb", "on_sqlite", "on_postgres"})
    void besideAGatewayItNamesEachTableAndItsRemediesCure(String tenant) throws IOException {
        Endpoint lake = UpkeepGateway.lake(UpkeepGateway.get(), tenant).freshSchema();
        String schema = lake.schema();
        Path folder = UpkeepGateway.dataFolder(tenant).resolve(schema);
        lake.execute(
                "CREATE TABLE holed AS SELECT 1 AS i",
                "INSERT INTO holed VALUES (2)",
                "CREATE TABLE thinned AS SELECT range AS i FROM range(100)",
                "DELETE FROM thinned WHERE i < 60",
                "CREATE TABLE \"it's small\" (i int)");
        lake.execute(
                Collections.nCopies(20, "INSERT INTO \"it's small\" VALUES (1)").toArray(String[]::new));
        Files.move(parquetFiles(folder.resolve("holed")).getFirst(), folder.resolve("thinned/stray.parquet"));
        List<Path> files = parquetFiles(folder);
        String snapshots = "SELECT max(snapshot_id) FROM ducklake_snapshots('%s')".formatted(tenant);
        List<String> before = lake.lines(snapshots);

        Output report = doctor(UpkeepGateway.get(), tenant);

        assertThat(report.out() + report.err())
                .contains(
                        "missing data files in " + schema + ".holed: 1",
                        "orphan files in " + schema + ".thinned: 1",
                        "stray.parquet",
                        "many small files in " + schema + ".it's small: 20",
                        "heavy deletes in " + schema + ".thinned: 60 of the 100");
        assertThat(report.exitCode()).isEqualTo(1);
        assertThat(parquetFiles(folder)).isEqualTo(files);
        assertThat(lake.lines(snapshots)).isEqualTo(before);

        lake.execute(remedies(report));

        assertThat(doctor(UpkeepGateway.get(), tenant).succeeded().out()).contains("no faults");
        assertThat(lake.lines("SELECT i FROM holed")).containsExactly("2");
    }

    @Test
    void withNoGatewayItFindsADanglingMappingAndTheRemedyBringsTheRowsBack() throws IOException, SQLException {
        try (Gateway stopped = Gateway.configured(UpkeepGateway.configuration("""
                t: {catalog: {path: lake.db}, storage: {path: data}, lake: {alias: lake}}
                """))) {
            Path catalog = stopped.directory().resolve("lake.db");
            Path data = Files.createDirectory(stopped.directory().resolve("data"));
            try (Connection duck = PlainDuckDb.attach(catalog.toString(), "DATA_PATH '%s/'".formatted(data))) {
                Jdbc.execute(
                        duck,
                        "CREATE TABLE added (a int, b text)",
                        "COPY (SELECT 'y' AS b, 2 AS a) TO '%s/x.parquet'".formatted(data),
                        "CALL ducklake_add_data_files('lake', 'added', '%s/x.parquet')".formatted(data),
                        "DELETE FROM __ducklake_metadata_lake.ducklake_name_mapping",
                        "DELETE FROM __ducklake_metadata_lake.ducklake_column_mapping");
            }
            byte[] before = Files.readAllBytes(catalog);

            Output report = doctor(stopped, "t");

            assertThat(report.out() + report.err()).contains("dangling name mapping in main.added", "t: 1 fault.");
            assertThat(report.exitCode()).isEqualTo(1);
            assertThat(catalog).hasBinaryContent(before);
            UpkeepGateway.lake(stopped.start(), "t").execute(remedies(report));
            stopped.stop();
            try (Connection duck = PlainDuckDb.openLake(catalog)) {
                assertThat(Jdbc.lines(duck, "FROM added")).containsExactly("2|y");
            }
        }
    }

    @Test
    void itCreatesNoLake() {
        assertThat(doctor(UpkeepGateway.get(), "unused").succeeded().out()).contains("no lake yet");
        assertThat(UpkeepGateway.dataFolder("unused")).doesNotExist();
    }
}
