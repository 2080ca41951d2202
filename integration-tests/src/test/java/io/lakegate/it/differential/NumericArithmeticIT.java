package io.lakegate.it.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What differential/quotients.sql cannot show of how numerics are computed. */
class NumericArithmeticIT {
    private static final String SQUARE = "99999999999800000001.0001";

    private static Endpoint withPrices() {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute("CREATE TABLE t (id int, price numeric(12,2))", "INSERT INTO t VALUES (1, 1), (2, 9999999999.99)");
        return lake;
    }

    @ParameterizedTest
    @ValueSource(ints = {Connection.TRANSACTION_READ_COMMITTED, Connection.TRANSACTION_REPEATABLE_READ})
    void aPreparedSumOutgrowsEighteenDigitsInATransaction(int isolation) throws SQLException {
        try (Connection client = withPrices().jdbc(Map.of("prepareThreshold", "1"));
                PreparedStatement sum = client.prepareStatement("SELECT sum(price * price) FROM t WHERE id <= ?")) {
            client.setAutoCommit(false);
            client.setTransactionIsolation(isolation);
            for (int last : List.of(1, 2, 1, 2)) {
                sum.setInt(1, last);
                try (ResultSet row = sum.executeQuery()) {
                    row.next();
                    assertThat(row.getString(1)).isEqualTo(last == 1 ? "1.0000" : SQUARE);
                }
            }
            client.commit();
        }
    }

    @Test
    void aSumThatOutgrowsEighteenDigitsHasItsEffectsOnce() {
        Endpoint lake = withPrices();
        lake.execute("CREATE SEQUENCE s");
        assertThat(lake.lines("SELECT sum(price * price) FROM t WHERE nextval('s') > 0"))
                .containsExactly(SQUARE);
        assertThat(lake.lines("SELECT last_value FROM s")).containsExactly("2");
    }

    @Test
    void aViewOfSumsAndProductsCallsNoJava() {
        Endpoint lake = withPrices();
        lake.execute("CREATE VIEW v AS SELECT round(sum(coalesce(price, 0) * price + id), 3)::float8 AS x FROM t");
        assertThat(lake.lines("SELECT sql FROM duckdb_views() WHERE view_name = 'v' AND schema_name = '%s'"
                        .formatted(lake.schema())))
                .singleElement()
                .asString()
                .doesNotContain("lakegate_");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            lakegate_varchar('/(numeric,numeric)', 1, '3.0')     | 0.33333333333333333333
            lakegate_varchar('round(numeric)', '1.555', 2)       | 1.56
            lakegate_varchar('cast(float8,numeric)', 1e3::float8) | 1000
            lakegate_double('exp(float8)', 0::float8)            | 1
            """)
    void theCallsInReleasedViewsStillAnswer(String call, String answer) {
        assertThat(SharedGateway.endpoint().lines("SELECT " + call)).containsExactly(answer);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "lakegate_blob('formula', 'READ', 'abc'::bytea)",
                "lakegate_blob('formula', 'ADD')",
                "lakegate_varchar_list('formula', '1')",
                "lakegate_varchar('formula', '1 KEY')",
                "lakegate_bigint('formula', '1 ROUND')"
            })
    void aFormulaWrittenWronglyByHandIsRefused(String call) {
        try (WireClient client = SharedGateway.endpoint().wire()) {
            assertThat(client.query("SELECT " + call).error().sqlState()).isEqualTo("42804");
        }
    }
}
