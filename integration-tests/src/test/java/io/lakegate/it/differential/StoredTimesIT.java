package io.lakegate.it.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.SharedGateway;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.PGConnection;

/** What a Parquet file would change is refused by a lake table, and kept by a temporary one. */
class StoredTimesIT {
    private static final Endpoint LAKE = SharedGateway.freshSchema();

    @ParameterizedTest
    @CsvSource({
        "interval, 00:00:00.001, 00:00:00.0005, 22015",
        "interval, 1193:02:47.295, 1194:00:00, 22015",
        "interval, 1 day, -1 days, 22015",
        "timetz, 10:00:00+00, 10:00:00+03, 22009"
    })
    void onlyATemporaryTableTakesWhatParquetWouldChange(String type, String kept, String changed, String state)
            throws Exception {
        try (Connection connection = LAKE.jdbc();
                Statement statement = connection.createStatement()) {
            statement.execute("DROP TABLE IF EXISTS lasting");
            statement.execute("CREATE TABLE lasting (v %s)".formatted(type));
            statement.execute("CREATE TEMP TABLE passing (v %s)".formatted(type));
            statement.execute("INSERT INTO lasting VALUES ('%s')".formatted(kept));
            statement.execute("INSERT INTO passing VALUES ('%s')".formatted(changed));
            copy(connection, "passing", changed);
            for (String write : List.of(
                    "INSERT INTO lasting VALUES ('%s')".formatted(changed),
                    "INSERT INTO lasting SELECT v FROM passing",
                    "UPDATE lasting SET v = '%s'".formatted(changed),
                    "CREATE TABLE copied AS SELECT v FROM passing")) {
                assertThatThrownBy(() -> statement.execute(write)).hasFieldOrPropertyWithValue("SQLState", state);
            }
            assertThatThrownBy(() -> copy(connection, "lasting", changed))
                    .hasFieldOrPropertyWithValue("SQLState", state)
                    .hasMessageContaining("line 1");
            assertThat(values(statement, "lasting")).isEqualTo(kept);
            assertThat(values(statement, "passing")).isEqualTo(changed + "," + changed);
        }
    }

    private static void copy(Connection connection, String table, String line) throws Exception {
        connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY %s FROM STDIN".formatted(table), new StringReader(line + "\n"));
    }

    private static String values(Statement statement, String table) throws SQLException {
        try (ResultSet rows = statement.executeQuery("SELECT string_agg(v::text, ',') FROM " + table)) {
            rows.next();
            return rows.getString(1);
        }
    }
}
