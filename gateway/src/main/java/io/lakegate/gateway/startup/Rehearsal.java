package io.lakegate.gateway.startup;

import io.lakegate.protocol.SqlState;
import java.io.IOException;
import java.io.StringReader;
import java.io.Writer;
import java.net.Proxy;
import java.net.URI;
import java.net.URL;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** What the scratch lake of a warm-up is asked: everyday work, often enough for Java to compile the code that does it. */
record Rehearsal(int port, int adminPort, String password) {
    private static final int LOGINS = 250;
    private static final int ROUNDS = 6;
    private static final int BATCH = 3_000;

    private static final String COLUMNS = """
            SELECT a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull
            FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname = 'public' AND c.relname = 'sales%d' AND a.attnum > 0 ORDER BY a.attnum""";

    /** Each is run for every table, whose name takes the place of the @. */
    private static final String STATEMENTS = """
            INSERT INTO @ VALUES (-1, 'tea', 1, 2.50, now()), (-2, 'coffee', 2, 3, '2026-01-01') RETURNING id
            BEGIN
            UPDATE @ SET price = price + 1 WHERE id = 1
            SAVEPOINT s
            DELETE FROM @ WHERE product LIKE 'c%'
            COMMIT
            SET application_name = 'warm-up'
            SHOW TimeZone
            SELECT * FROM @
            SELECT upper(product), sum(price) / count(*), avg(amount), max(sold) FROM @ GROUP BY 1 ORDER BY 1 LIMIT 9
            WITH t AS (SELECT id, rank() OVER (ORDER BY price) FROM @) SELECT count(*) FROM t LEFT JOIN @ USING (id)
            SELECT CASE WHEN id IN (1, 2) THEN sold::date END, to_char(sold, 'YYYY') FROM @ WHERE id BETWEEN 1 AND 9
            SELECT jsonb_build_object('id', id) ->> 'id', ARRAY[id] FROM @ WHERE id = (SELECT min(id) FROM @)
            CREATE VIEW view_of_@ AS SELECT id, product FROM @
            ALTER TABLE @ ADD note text
            EXPLAIN SELECT * FROM view_of_@
            SELECT table_name, column_name, data_type FROM information_schema.columns WHERE table_name = '@'""";

    void run() throws IOException {
        try (Connection lake = connect("sslmode=require");
                Connection simple = connect("sslmode=disable&preferQueryMode=simple")) {
            for (int round = 0; round < ROUNDS; round++) {
                String table = "sales" + round;
                execute(
                        lake,
                        "CREATE TABLE %s (id bigint %s, product text, amount int, price numeric(8, 2), sold timestamptz)"
                                .formatted(table, round % 2 == 0 ? "PRIMARY KEY" : ""));
                load(lake, table);
                for (String sql : STATEMENTS.replace("@", table).lines().toList()) {
                    execute(round % 3 == 0 ? simple : lake, sql);
                }
                repeat(lake, "SELECT 1", 2_000);
                for (int i = 0; i < 40; i++) {
                    execute(simple, COLUMNS.formatted(i % ROUNDS));
                    execute(i % 2 == 0 ? simple : lake, "SELECT product, price FROM " + table + " WHERE id = " + i);
                }
            }
            execute(lake, "INSERT INTO sales0 (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET amount = 0");
            execute(lake, "CHECKPOINT");
            fail(lake);
            for (int i = 0; i < LOGINS; i++) {
                try (Connection brief =
                        connect(i % 4 == 0 ? "sslmode=require" : "sslmode=disable&preferQueryMode=simple")) {
                    execute(brief, "SELECT 1");
                }
            }
        } catch (SQLException e) {
            throw new IOException("the scratch lake failed: " + e.getMessage(), e);
        }
        for (String page : List.of("ready", "metrics")) {
            URL url = URI.create("http://127.0.0.1:" + adminPort + "/" + page).toURL();
            url.openConnection(Proxy.NO_PROXY).getInputStream().close();
        }
    }

    private Connection connect(String options) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + port + "/lake?" + options, "lake", password);
    }

    private static void load(Connection lake, String table) throws SQLException, IOException {
        lake.setAutoCommit(false);
        try (PreparedStatement insert =
                lake.prepareStatement("INSERT INTO " + table + " (id, product, amount) VALUES (?, ?, ?)")) {
            for (int id = 1; id <= BATCH; id++) {
                insert.setLong(1, id);
                insert.setString(2, "product " + id);
                insert.setInt(3, id);
                insert.addBatch();
            }
            insert.executeBatch();
        }
        lake.setAutoCommit(true);
        CopyManager copy = lake.unwrap(PGConnection.class).getCopyAPI();
        copy.copyIn("COPY " + table + " FROM STDIN (FORMAT csv)", new StringReader("0,milk,1,0.99,2026-01-02\n"));
        copy.copyOut("COPY " + table + " TO STDOUT", Writer.nullWriter());
    }

    private static void repeat(Connection lake, String sql, int times) throws SQLException {
        try (PreparedStatement query = lake.prepareStatement(sql)) {
            for (int i = 0; i < times; i++) {
                query.execute();
            }
        }
    }

    private static void fail(Connection lake) throws SQLException {
        try {
            execute(lake, "SELECT 1 / amount FROM sales0");
        } catch (SQLException e) {
            if (!SqlState.DIVISION_BY_ZERO.code().equals(e.getSQLState())) {
                throw e;
            }
        }
    }

    private static void execute(Connection lake, String sql) throws SQLException {
        try (Statement statement = lake.createStatement()) {
            statement.execute(sql);
        }
    }
}
