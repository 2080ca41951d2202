import com.zaxxer.hikari.HikariDataSource;
import java.math.BigDecimal;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Plain JDBC through a HikariCP pool. */
final class PooledJdbc {
    private static final HikariDataSource POOL = Job.pool("");
    private static final String INSERT =
            "INSERT INTO shop.\"Order\" (customer, total, placed, due, token, tags, extra) VALUES (?, ?, ?, ?, ?, ?, ?::jsonb)";

    private PooledJdbc() {}

    static void main() {
        Job.step("create tables", () -> Job.sql(POOL, """
                CREATE SCHEMA shop;
                CREATE TABLE shop.customer (id serial PRIMARY KEY, name varchar(20) NOT NULL UNIQUE);
                CREATE TABLE shop."Order" (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
                    customer int REFERENCES shop.customer, total numeric(8,2) DEFAULT 0, placed timestamp, due date,
                    token uuid, tags text[], extra jsonb);
                COMMENT ON TABLE shop.customer IS 'Who buys';
                INSERT INTO shop.customer (name) VALUES ('Ada'), ('Bo')"""));
        Job.step("batches and generated keys", () -> batch(POOL, true));
        Job.step("rewritten batches", () -> batch(Job.pool("reWriteBatchedInserts=true"), false));
        Job.step("database metadata", PooledJdbc::metadata);
        Job.step("result metadata", PooledJdbc::resultMetadata);
        Job.step("updatable results", PooledJdbc::updatable);
        Job.step("savepoints and escapes", PooledJdbc::savepoints);
        Job.step("concurrent use", PooledJdbc::concurrently);
        Job.end();
    }

    private static void batch(HikariDataSource pool, boolean keys) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement insert = connection.prepareStatement(
                        INSERT, keys ? Statement.RETURN_GENERATED_KEYS : Statement.NO_GENERATED_KEYS)) {
            for (int i = 0; i < 14; i++) {
                insert.setObject(1, i % 3 == 0 ? null : i % 3, Types.INTEGER);
                insert.setBigDecimal(2, BigDecimal.valueOf(i * 101L, 2));
                insert.setTimestamp(3, Timestamp.valueOf("2024-02-29 12:00:00.25"));
                insert.setObject(4, LocalDate.of(2024, 1, i + 1));
                insert.setObject(5, new UUID(i, i));
                insert.setArray(6, connection.createArrayOf("text", new String[] {"a,b", null, "é" + i}));
                insert.setString(7, "{\"n\":%d}".formatted(i));
                insert.addBatch();
                if (i % 7 == 6) {
                    Job.show(Arrays.toString(insert.executeBatch()));
                    Job.rows(insert.getGeneratedKeys());
                }
            }
        }
        Job.sql(pool, "SELECT count(*), sum(total), max(id) FROM shop.\"Order\"");
    }

    private static void metadata() throws SQLException {
        try (Connection connection = POOL.getConnection()) {
            DatabaseMetaData facts = connection.getMetaData();
            Job.show(
                    facts.getDatabaseMajorVersion(),
                    facts.getMaxColumnNameLength(),
                    facts.getDefaultTransactionIsolation());
            Job.rows(facts.getTables(null, "shop", "%", new String[] {"TABLE", "SEQUENCE", "INDEX"}));
            Job.rows(facts.getColumns(null, "shop", "Order", "%"));
            Job.rows(facts.getPrimaryKeys(null, "shop", "Order"));
            Job.rows(facts.getImportedKeys(null, "shop", "Order"));
            Job.rows(facts.getBestRowIdentifier(null, "shop", "Order", 0, true));
            Job.rows(facts.getVersionColumns(null, "shop", "Order"));
            Job.rows(facts.getProcedures(null, "shop", "%"));
            Job.rows(facts.getUDTs(null, "shop", "%", null));
        }
    }

    private static void resultMetadata() throws SQLException {
        try (Connection connection = POOL.getConnection();
                PreparedStatement query = connection.prepareStatement("""
                        WITH big AS (SELECT * FROM shop."Order" WHERE total > ?)
                        SELECT c.id, name AS who, big.total, big.total + 1, big.id FROM big JOIN shop.customer c ON c.id = customer""")) {
            ResultSetMetaData columns = query.getMetaData();
            for (int i = 1; i <= columns.getColumnCount(); i++) {
                Job.show(
                        columns.getColumnLabel(i),
                        columns.getTableName(i),
                        columns.getColumnTypeName(i),
                        columns.getPrecision(i),
                        columns.isNullable(i),
                        columns.isAutoIncrement(i));
            }
            Job.show(query.getParameterMetaData().getParameterTypeName(1));
        }
    }

    private static void updatable() throws SQLException {
        try (Connection connection = POOL.getConnection();
                Statement statement =
                        connection.createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_UPDATABLE);
                ResultSet rows = statement.executeQuery("SELECT id, name FROM shop.customer ORDER BY id")) {
            rows.next();
            rows.updateString("name", "Ada L.");
            rows.updateRow();
            rows.refreshRow();
            rows.moveToInsertRow();
            rows.updateString("name", "Cy");
            rows.insertRow();
        }
        Job.sql(POOL, "SELECT * FROM shop.customer ORDER BY id");
    }

    private static void savepoints() throws Exception {
        try (Connection connection = POOL.getConnection();
                Statement statement = connection.createStatement();
                CallableStatement call = connection.prepareCall("{? = call upper(?)}")) {
            connection.setSchema("shop");
            connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            connection.setAutoCommit(false);
            statement.execute("INSERT INTO customer VALUES (10, 'Di')");
            Savepoint point = connection.setSavepoint();
            Job.refused(() -> statement.execute("INSERT INTO customer VALUES (11, 'Di')"));
            connection.rollback(point);
            Job.rows(statement.executeQuery(
                    "SELECT {fn ucase(name)}, {fn dayofweek({d '2024-02-29'})} FROM customer ORDER BY id"));
            call.registerOutParameter(1, Types.VARCHAR);
            call.setString(2, "abc");
            call.execute();
            Job.show(call.getString(1));
            connection.commit();
        }
    }

    private static void concurrently() throws Exception {
        try (ExecutorService threads = Executors.newFixedThreadPool(6)) {
            for (Future<?> done : IntStream.range(0, 24)
                    .mapToObj(i -> threads.submit(() -> {
                        Job.sql(POOL, "INSERT INTO shop.\"Order\" (customer, total) VALUES (1, %d)".formatted(i));
                        return i;
                    }))
                    .toList()) {
                done.get();
            }
        }
        Job.sql(POOL, "SELECT count(DISTINCT id), sum(total) FROM shop.\"Order\"");
    }
}
