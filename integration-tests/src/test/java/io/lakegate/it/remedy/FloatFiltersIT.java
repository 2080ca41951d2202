package io.lakegate.it.remedy;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Scratch;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The differential file stored-values.sql has more forms of these filters. */
class FloatFiltersIT {
    private static final String[] TABLES = {
        "CREATE TABLE beside AS SELECT unnest(ARRAY['4', 'NaN'])::float8 AS x",
        "CREATE TABLE early AS SELECT CASE WHEN n = 1 THEN 'NaN'::float8 ELSE 1 END AS x FROM generate_series(1, 260000) s(n)",
        "CREATE TABLE zeros AS SELECT CASE WHEN n > 50 THEN '-0'::float8 ELSE 1 END AS x FROM generate_series(1, 100) s(n)",
        "CREATE TABLE large AS SELECT '3e25'::real AS x",
        "INSERT INTO large VALUES (1)"
    };

    private static final Map<String, String> COUNTS = Map.of(
            "SELECT count(*) FROM beside WHERE x <> 4", "1",
            "SELECT count(*) FROM early WHERE x > 1", "1",
            "SELECT count(*) FROM zeros WHERE x = 0", "50",
            "SELECT count(*) FROM large WHERE x = '3e25'::real", "1");

    @Test
    void aPlainDuckDbSkipsFilesThatMatch() throws SQLException {
        String catalog = Scratch.directory().resolve("lake.db").toString();
        try (Connection duck = PlainDuckDb.attach(catalog, "DATA_INLINING_ROW_LIMIT 0")) {
            Jdbc.execute(duck, TABLES);
            for (String query : COUNTS.keySet()) {
                assertThat(Jdbc.lines(duck, query)).as(query).containsExactly("0");
            }
        }
    }

    @Test
    void lakegateFindsTheirRowsAndStillPrunesByARange() {
        Endpoint lake = Lakes.fresh(Catalog.DUCKDB);
        lake.execute(TABLES);

        COUNTS.forEach((query, count) -> assertThat(lake.lines(query)).as(query).containsExactly(count));
        assertThat(String.join("", lake.lines("EXPLAIN SELECT * FROM beside WHERE x = 8")))
                .contains("x>=7.9", "x<=8.0");
    }
}
