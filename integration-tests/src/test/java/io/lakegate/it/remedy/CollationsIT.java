package io.lakegate.it.remedy;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a plain DuckDB ignores a collation. The siblings are in differential/orders.sql. */
class CollationsIT {
    @ParameterizedTest
    @ValueSource(strings = {"least(w COLLATE de, 'Zug') = w", "ARRAY[w COLLATE de] < ARRAY['Zug']"})
    void smallLetterSortsBeforeALaterCapital(String test) throws SQLException {
        String query = "SELECT %s FROM (VALUES ('auto')) v(w)".formatted(test);
        try (Connection duck = PlainDuckDb.open();
                Statement statement = duck.createStatement();
                ResultSet plain = statement.executeQuery(query);
                WireClient lakegate = SharedGateway.endpoint().wire()) {
            assertThat(plain.next()).isTrue();
            assertThat(plain.getBoolean(1)).isFalse();
            assertThat(lakegate.query(query).value()).isEqualTo("t");
        }
    }
}
