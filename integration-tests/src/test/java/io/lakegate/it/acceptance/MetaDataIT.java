package io.lakegate.it.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.SharedGateway;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** pgjdbc's DatabaseMetaData, which most JDBC tools browse with, for the same tables on both servers. */
class MetaDataIT {
    /** From the fifth run, pgjdbc names the statement and asks for binary results. */
    private static final int RUNS = 6;

    private static Server lakegate;
    private static Server postgres;

    private interface Question {
        ResultSet ask(DatabaseMetaData metaData, String schema) throws SQLException;
    }

    private record Server(Endpoint endpoint, Connection connection) {
        /** The tables are a member's, who is refused whatever is not wholly analysed. */
        static Server withTables(Endpoint owner) throws SQLException {
            String member = owner.schema() + "_user";
            owner.execute(
                    "CREATE USER %s PASSWORD 'p'".formatted(member),
                    "GRANT ALL ON SCHEMA %s TO %s".formatted(owner.schema(), member));
            Endpoint endpoint = owner.withLogin(member, "p");
            endpoint.execute(
                    """
                    CREATE TABLE orders (id bigint NOT NULL, code varchar(7) DEFAULT 'new', country char(2),
                        price numeric(12,3), ratio double precision, paid boolean DEFAULT false, day date,
                        placed timestamp(3), seen timestamptz, key uuid, details jsonb, tags text[], photo bytea)""",
                    """
                    CREATE TABLE "Line Items" ("Order" int DEFAULT 1, amount smallint, note text UNIQUE,
                        PRIMARY KEY (amount, "Order"),
                        FOREIGN KEY ("Order", amount) REFERENCES "Line Items" ("Order", amount) ON DELETE CASCADE)""",
                    "CREATE INDEX ON \"Line Items\" (lower(note), \"Order\" DESC) WHERE amount > 0",
                    "CREATE VIEW paid_orders AS SELECT id, code, price FROM orders WHERE paid",
                    "COMMENT ON TABLE orders IS 'one for each checkout'",
                    "COMMENT ON COLUMN orders.price IS 'with tax'");
            return new Server(endpoint, endpoint.jdbc());
        }

        /** The rows, with the names that differ from server to server masked. */
        List<String> answer(Question question) throws SQLException {
            Map<String, String> masks =
                    Map.of("CAT", endpoint.database(), "SCHEM", endpoint.schema(), "GRANT", endpoint.user());
            List<String> rows = new ArrayList<>();
            try (ResultSet result = question.ask(connection.getMetaData(), endpoint.schema())) {
                while (result.next()) {
                    List<String> cells = new ArrayList<>();
                    for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                        String label = result.getMetaData().getColumnLabel(column);
                        String value = result.getString(column);
                        boolean masked = masks.entrySet().stream()
                                .anyMatch(mask -> label.contains(mask.getKey())
                                        && mask.getValue().equals(value));
                        cells.add(label + "=" + (masked ? "own" : value));
                    }
                    rows.add(String.join(" ", cells));
                }
            }
            return rows;
        }
    }

    @BeforeAll
    static void createTables() throws SQLException {
        lakegate = Server.withTables(SharedGateway.freshSchema());
        postgres = Server.withTables(Postgres.shared().freshDatabase().freshSchema());
    }

    @AfterAll
    static void disconnect() throws SQLException {
        lakegate.connection().close();
        postgres.connection().close();
    }

    private static List<String> agreed(Question question) throws SQLException {
        List<String> expected = List.of();
        for (int run = 0; run < RUNS; run++) {
            expected = postgres.answer(question);
            assertThat(lakegate.answer(question)).containsExactlyElementsOf(expected);
        }
        return expected;
    }

    @Test
    void tablesAndViewsAreListedWithTheirRemarks() throws SQLException {
        assertThat(agreed((metaData, schema) -> metaData.getTables(null, schema, "%", null)))
                .hasSize(6);
        assertThat(agreed((metaData, schema) -> metaData.getTables(null, schema, "%orders", new String[] {"VIEW"})))
                .hasSize(1);
    }

    @Test
    void columnsHaveTheirDeclaredTypesAndDefaults() throws SQLException {
        assertThat(agreed((metaData, schema) -> metaData.getColumns(null, schema, "%", "%")))
                .hasSize(19);
    }

    @Test
    void theSchemaAndTheDatabaseAreFound() throws SQLException {
        assertThat(agreed((metaData, schema) -> metaData.getSchemas(null, schema)))
                .hasSize(1);
        assertThat(Jdbc.lines(lakegate.connection().getMetaData().getCatalogs()))
                .containsExactly(lakegate.endpoint().database());
    }

    @Test
    void builtInTypesAreDescribedAlike() throws SQLException {
        assertThat(builtInTypes(lakegate)).isNotEmpty().containsExactlyInAnyOrderElementsOf(builtInTypes(postgres));
    }

    /** The arrays of row types are listed too, and those depend on what other tests have created. */
    private static List<String> builtInTypes(Server server) throws SQLException {
        return server.answer((metaData, _) -> metaData.getTypeInfo()).stream()
                .filter(row -> row.matches("TYPE_NAME=([^_]|_(int4|text|numeric|uuid|jsonb) ).*"))
                .toList();
    }

    @Test
    void aTableWithoutKeysOrIndexesShowsNone() throws SQLException {
        assertThat(agreed((metaData, schema) -> metaData.getPrimaryKeys(null, schema, "orders")))
                .isEmpty();
        assertThat(agreed((metaData, schema) -> metaData.getImportedKeys(null, schema, "orders")))
                .isEmpty();
        assertThat(agreed((metaData, schema) -> metaData.getIndexInfo(null, schema, "orders", false, true)))
                .isEmpty();
    }

    @Test
    void keysAreListedInTheirOwnOrder() throws SQLException {
        assertThat(agreed((metaData, schema) -> metaData.getPrimaryKeys(null, schema, "Line Items")))
                .hasSize(2);
        assertThat(agreed((metaData, schema) -> metaData.getImportedKeys(null, schema, "Line Items")))
                .hasSize(2);
        assertThat(agreed((metaData, schema) -> metaData.getExportedKeys(null, schema, "Line Items")))
                .hasSize(2);
        assertThat(agreed((metaData, schema) -> metaData.getBestRowIdentifier(null, schema, "Line Items", 0, true)))
                .hasSize(2);
    }

    @Test
    void indexesShowTheirExpressionsOrderAndFilter() throws SQLException {
        assertThat(agreed((metaData, schema) -> metaData.getIndexInfo(null, schema, "Line Items", false, true)))
                .hasSize(5);
    }

    @Test
    void theOwnerHoldsEveryPrivilege() throws SQLException {
        assertThat(agreed((metaData, schema) -> metaData.getTablePrivileges(null, schema, "orders")))
                .hasSize(7);
    }

    @Test
    void functionsAndKeywordsAreListed() throws SQLException {
        assertThat(agreed((metaData, schema) -> metaData.getFunctions(null, schema, "%")))
                .isEmpty();
        Question builtIn = (metaData, _) -> metaData.getFunctions(null, "pg_catalog", "json\\_each%");
        assertThat(withoutRemarks(lakegate.answer(builtIn)))
                .hasSize(2)
                .isEqualTo(withoutRemarks(postgres.answer(builtIn)));
        assertThat(lakegate.connection().getMetaData().getSQLKeywords().split(",", -1))
                .containsExactlyInAnyOrder(
                        postgres.connection().getMetaData().getSQLKeywords().split(",", -1));
    }

    private static List<String> withoutRemarks(List<String> functions) {
        return functions.stream()
                .map(row -> row.replaceFirst("REMARKS=.* FUNCTION_TYPE", "FUNCTION_TYPE"))
                .toList();
    }
}
