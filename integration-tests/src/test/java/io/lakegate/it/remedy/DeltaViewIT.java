package io.lakegate.it.remedy;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Python;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeltaViewIT {
    private static final String ROOT = Lakes.folder(Catalog.DUCKDB) + "/delta";

    @BeforeAll
    static void writeDeltaTables() {
        Python.run("""
                import datetime, json, os, sys, urllib.parse, pyarrow, pyarrow.parquet
                from deltalake import DeltaTable, write_deltalake
                root = sys.argv[1]
                def mapped(name, mode, columns, rows, stored_as):
                    os.makedirs(f"{root}/{name}/_delta_log")
                    fields = [{"name": column, "type": kind, "nullable": True,
                               "metadata": {"delta.columnMapping.id": i, "delta.columnMapping.physicalName": f"col-{i}"}}
                              for i, (column, kind, _) in enumerate(columns, 1)]
                    actions = [{"protocol": {"minReaderVersion": 2, "minWriterVersion": 5}},
                               {"metaData": {"id": name, "format": {"provider": "parquet", "options": {}},
                                   "schemaString": json.dumps({"type": "struct", "fields": fields}),
                                   "partitionColumns": [column for column, _, parts in columns if parts],
                                   "configuration": {"delta.columnMapping.mode": mode, "delta.columnMapping.maxColumnId": "9"}}}]
                    for version, row in enumerate(rows):
                        cells = [(i, parts, value) for i, ((_, _, parts), value) in enumerate(zip(columns, row), 1)]
                        schema = pyarrow.schema([pyarrow.field(stored_as % i, "int64", metadata={"PARQUET:field_id": str(i)})
                                                 for i, parts, _ in cells if not parts])
                        file = f"part {version}+%.parquet"
                        values = [[value] for _, parts, value in cells if not parts]
                        pyarrow.parquet.write_table(pyarrow.table(values, schema=schema), f"{root}/{name}/{file}")
                        actions.append({"add": {"path": urllib.parse.quote(file), "modificationTime": 1, "dataChange": True,
                            "size": os.path.getsize(f"{root}/{name}/{file}"),
                            "partitionValues": {f"col-{i}": value for i, parts, value in cells if parts}}})
                        with open(f"{root}/{name}/_delta_log/{version:020}.json", "w") as log:
                            log.write("\\n".join(map(json.dumps, actions)))
                        actions = []
                        if version == 1:
                            DeltaTable(f"{root}/{name}").create_checkpoint()
                            os.remove(f"{root}/{name}/_delta_log/{0:020}.json")
                columns = [("shop", "string", True), ("n", "long", False), ("day", "date", True), ("m", "long", False),
                           ("at", "timestamp", True), ("rate", "decimal(5,2)", True)]
                rows = [("it's", 1, "2021-03-04", 10, "2021-03-04 05:06:07", "1.50"), (None, 2, None, 20, None, None),
                        ("b", 3, "2022-01-01", 30, "2022-01-01T00:00:00.000000Z", "-2.25")]
                mapped("by_name", "name", columns, rows, "col-%d")
                mapped("by_id", "id", columns, rows, "col-%d")
                mapped("by_id_alone", "id", columns, rows, "other %d")
                times = [datetime.datetime(2021, 7, 1, 12), datetime.datetime(2021, 10, 31, 2, 30), None, datetime.datetime(2021, 3, 28, 2, 30)]
                for n, time in enumerate(times):
                    rows = pyarrow.table({"n": [n], "t": pyarrow.array([time], pyarrow.timestamp("us", "UTC"))})
                    write_deltalake(f"{root}/by_spark", rows, mode="append")
                    if n > 0:
                        added = [json.loads(line).get("add") for line in open(f"{root}/by_spark/_delta_log/{n:020}.json")]
                        file = f"{root}/by_spark/" + next(filter(None, added))["path"]
                        pyarrow.parquet.write_table(rows, file, use_deprecated_int96_timestamps=True, store_schema=False)
                nan = float("nan")
                write_deltalake(f"{root}/with_nan", pyarrow.table({"n": [1, 2], "x": [2.5, nan], "s": [{"y": 2.5}, {"y": nan}]}))
                write_deltalake(f"{root}/with_dot", pyarrow.table({"n": [1], "a.b": [1], "a": [{"b": 5}]}))
                os._exit(0)
                """, ROOT);
    }

    private static List<String> plain(String table, String query) throws SQLException {
        return plain(table, "SET TimeZone = 'UTC'", query);
    }

    private static List<String> plain(String table, String setting, String query) throws SQLException {
        try (Connection duck = PlainDuckDb.open()) {
            Jdbc.execute(duck, setting);
            return Jdbc.lines(duck, query.formatted("delta_scan('%s/%s')".formatted(ROOT, table)));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"by_name", "by_id", "by_id_alone"})
    void mappedColumnsHaveTheirValues(String table) throws SQLException {
        assertThat(plain(table, "SELECT count(day) FROM %s")).containsExactly("0");

        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire(Map.of("TimeZone", "Asia/Tokyo"))) {
            client.extended("CALL lakegate.import_delta($1, 'copied')", table).succeeded();
            for (String source : List.of("delta." + table, "copied")) {
                assertThat(client.query("SELECT * FROM %s ORDER BY n".formatted(source))
                                .succeeded()
                                .lines())
                        .containsExactly(
                                "it's|1|2021-03-04|10|2021-03-04 14:06:07+09|1.50",
                                "NULL|2|NULL|20|NULL|NULL",
                                "b|3|2022-01-01|30|2022-01-01 09:00:00+09|-2.25");
                assertThat(client.query("SELECT m FROM %s WHERE day > '2021-12-31' AND n > 1".formatted(source))
                                .lines())
                        .containsExactly("30");
            }
        }
    }

    @Test
    void timestampThatSparkWroteIsTheSameInstantInEveryZone() throws SQLException {
        String query = "SELECT date_part('epoch', t)::bigint FROM %s WHERE n < 3 ORDER BY n";
        List<String> instants = List.of("1625140800", "1635647400", "NULL");
        assertThat(plain("by_spark", "SET TimeZone = 'Asia/Tokyo'", query))
                .hasSize(3)
                .isNotEqualTo(instants);

        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            for (String zone : List.of("UTC", "Asia/Tokyo", "Europe/Paris")) {
                client.query("SET TimeZone = '%s'".formatted(zone)).succeeded();
                assertThat(client.query(query.formatted("delta.by_spark"))
                                .succeeded()
                                .lines())
                        .as(zone)
                        .isEqualTo(instants);
                assertThat(client.query("SELECT n FROM delta.by_spark WHERE n < 3 AND t = '2021-10-31 02:30Z'")
                                .lines())
                        .containsExactly("1");
            }
            assertThat(client.query("SELECT t FROM delta.by_spark").error().toString())
                    .as("a time that Paris skipped")
                    .contains("SET TimeZone");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            with_nan | x > 7                  | 2
            with_nan | x <> 2.5               | 2
            with_nan | x = 'NaN'              | 2
            with_nan | (s).y > 7              | 2
            with_dot | true AND "a.b" = 1     | 1
            """)
    void filterFindsWhatBoundsDoNotShow(String table, String filter, String row) throws SQLException {
        String query = "SELECT n FROM %s WHERE " + filter;
        assertThat(plain(table, query)).isEmpty();

        for (String dialect : List.of("postgres", "duckdb")) {
            try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire(Map.of("lakegate.dialect", dialect))) {
                assertThat(client.query(query.formatted("delta." + table))
                                .succeeded()
                                .lines())
                        .containsExactly(row);
            }
        }
    }
}
