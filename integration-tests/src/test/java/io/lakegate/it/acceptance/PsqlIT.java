package io.lakegate.it.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Python;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.SharedGateway;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PsqlIT {
    private static final String ORDERS =
            "CREATE TABLE orders (id int, customer text, total numeric(10,2), placed date)";
    private static final Path ORDERS_CSV = Scratch.file("orders.csv", """
            id,customer,total,placed
            1,"Café, Inc.",10.50,2024-02-29
            2,"two
            lines",0.05,1999-12-31
            3,,7,
            4,"",-3.25,2025-01-01
            """);

    @ParameterizedTest
    @EnumSource
    void loadingAndQueryingACsvFilePrintsWhatPostgresPrints(Catalog catalog) {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        String script = """
                %s;
                \\copy orders FROM '%s' CSV HEADER
                SELECT * FROM orders ORDER BY id;
                SELECT count(customer) AS named, sum(total) AS total, max(placed) AS latest FROM orders;
                UPDATE orders SET total = total * 2 WHERE id < 3;
                DELETE FROM orders WHERE placed IS NULL;
                \\copy (SELECT * FROM orders ORDER BY id) TO STDOUT CSV HEADER
                DROP TABLE orders;
                """.formatted(ORDERS, ORDERS_CSV);

        Output expected = run(Postgres.shared().freshSchema(), script);

        assertThat(expected.out()).contains("COPY 4", "1,\"Café, Inc.\",21.00,2024-02-29");
        assertThat(run(lake, script)).isEqualTo(expected);
    }

    @ParameterizedTest
    @EnumSource
    void transactionsAndErrorsPrintWhatPostgresPrints(Catalog catalog) {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        String script = """
                \\set VERBOSITY sqlstate
                CREATE TABLE t (n int);
                SELECT * FROM missing;
                SELEC 1;
                BEGIN;
                INSERT INTO t VALUES (1);
                SELECT nothing FROM t;
                SELECT 1;
                COMMIT;
                BEGIN;
                INSERT INTO t VALUES (2), (3);
                COMMIT;
                SELECT n FROM t ORDER BY n;
                """;

        Output expected = run(Postgres.shared().freshSchema(), script);

        assertThat(expected.err()).contains("42P01", "42601", "42703", "25P02");
        assertThat(run(lake, script)).isEqualTo(expected);
    }

    @ParameterizedTest
    @EnumSource
    void syntaxErrorIsPointedAt(Catalog catalog) {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        Output output = lake.psql("SELECT 'é' FROM FROM t");

        assertThat(output.exitCode()).isEqualTo(1);
        assertThat(output.err()).contains("LINE 1: SELECT 'é' FROM FROM t\n" + " ".repeat(24) + "^");
    }

    @ParameterizedTest
    @EnumSource
    void badRowNamesItsLineAndNothingIsLoaded(Catalog catalog) {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        Path file = Scratch.file("bad.csv", "1,a,1.00,2024-01-01\n2,b,lots,2024-01-02\n");

        Output output = lake.psql(ORDERS, "\\copy orders FROM '" + file + "' CSV");

        assertThat(output.exitCode()).isEqualTo(1);
        assertThat(output.err()).contains("lots", "line 2");
        assertThat(lake.psql("SELECT count(*) FROM orders").lines()).containsExactly("0");
    }

    @ParameterizedTest
    @EnumSource
    void deltaTableJoinsWithALakeTable(Catalog catalog) throws SQLException {
        Endpoint lake = SharedGateway.freshSchema(catalog);
        lake.psql(ORDERS, "\\copy orders FROM '" + ORDERS_CSV + "' CSV HEADER").succeeded();
        String shipments = Scratch.name("shipments");
        Python.run("""
                import sys, deltalake, pyarrow
                deltalake.write_deltalake(sys.argv[1], pyarrow.table({"id": [1, 4, 9], "port": ["Oslo", "Lima", "Aden"]}))
                """, SharedGateway.deltaDirectory(catalog).resolve(shipments).toString());
        String join = "SELECT port, total FROM orders JOIN delta." + shipments + " USING (id) ORDER BY id";

        assertThat(lake.psql(join).lines()).containsExactly("Oslo|10.50", "Lima|-3.25");
        try (Connection connection = lake.jdbc()) {
            assertThat(Jdbc.lines(connection, join)).containsExactly("Oslo|10.50", "Lima|-3.25");
        }
    }

    private static Output run(Endpoint server, String script) {
        return server.psqlCommand("--pset=null=(null)").input(script).run();
    }
}
