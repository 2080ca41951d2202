package io.lakegate.it.remedy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlaceholdersIT {
    private static final List<String> VALUES = List.of(
            "{AUTHOR} {COMMIT_MESSAGE} {COMMIT_EXTRA_INFO}",
            "{SNAPSHOT_ID} {SCHEMA_VERSION} {NEXT_CATALOG_ID} {NEXT_FILE_ID}",
            "it's \"{DATA_PATH} {METADATA_PATH}",
            "{METADATA_CATALOG}.t {METADATA_CATALOG_NAME_LITERAL} {METADATA_CATALOG_NAME_IDENTIFIER}",
            "postgres_query({METADATA_SCHEMA_NAME_LITERAL}, 'FROM {METADATA_SCHEMA_ESCAPED}.t')");

    @Test
    void aPlainDuckDbPastesThemIntoValues() throws SQLException {
        try (Connection duck = PlainDuckDb.openLake(Scratch.directory().resolve("lake.db"))) {
            Jdbc.execute(duck, "CREATE TABLE t AS SELECT '{SNAPSHOT_ID}' AS v");
            assertThat(Jdbc.lines(duck, "FROM t")).containsExactly("1");
            assertThatThrownBy(() -> Jdbc.execute(duck, "INSERT INTO t VALUES ('cd {DATA_PATH}')"))
                    .hasMessageContaining("Failed to flush changes");
        }
    }

    @ParameterizedTest
    @CsvSource({"DUCKDB, 0", "DUCKDB, 10", "POSTGRES, 0", "POSTGRES, 10"})
    void theyAreStoredAndFoundLikeAnyText(Catalog catalog, int inlined) {
        Endpoint lake = Lakes.fresh(catalog);
        try (WireClient lakegate = lake.wire();
                WireClient postgres = Postgres.shared().freshSchema().wire()) {
            for (WireClient client : List.of(lakegate, postgres)) {
                client.query("CREATE TABLE t (v text, a text[], j jsonb); CREATE TABLE p (v text)")
                        .succeeded();
            }
            lakegate.query("ALTER TABLE p SET PARTITIONED BY (v)").succeeded();
            lakegate.query("CALL %s.set_option('data_inlining_row_limit', %d, schema => '%s', table_name => 't')"
                            .formatted(catalog.tenant(), inlined, lake.schema()))
                    .succeeded();
            assertThat(write(lakegate)).isEqualTo(write(postgres));
            lakegate.query("CHECKPOINT").succeeded();
            assertThat(read(lakegate)).isEqualTo(read(postgres));
        }
    }

    private static List<String> write(WireClient client) {
        for (String value : VALUES) {
            client.extended("INSERT INTO t VALUES ($1::text, ARRAY[$1::text], to_jsonb($1::text))", value)
                    .succeeded();
            client.copyIn("COPY p FROM STDIN", (value + "\n").getBytes(UTF_8)).succeeded();
        }
        List<String> answers = read(client);
        client.query("""
                COMMENT ON TABLE t IS 'By {AUTHOR}';
                ALTER TABLE p ADD d text DEFAULT 'in {DATA_PATH}';
                CREATE VIEW w AS SELECT '{SNAPSHOT_ID}'::text AS v;
                UPDATE t SET v = v || '!' WHERE v LIKE '{AUTHOR}%'""").succeeded();
        answers.addAll(client.query("SELECT obj_description('t'::regclass), d, w.v FROM p, w")
                .lines());
        answers.addAll(
                client.extended("DELETE FROM p WHERE v = $1", VALUES.get(1)).tags());
        return answers;
    }

    private static List<String> read(WireClient client) {
        List<String> answers = new ArrayList<>();
        for (String value : VALUES) {
            answers.addAll(
                    client.extended("SELECT * FROM t WHERE v = $1", value).lines());
            answers.addAll(client.extended("SELECT count(*) FROM p WHERE v >= $1", value)
                    .lines());
            answers.addAll(client.extended("SELECT p.v FROM p JOIN t USING (v) WHERE a[1] = $1", value)
                    .lines());
        }
        return answers;
    }
}
