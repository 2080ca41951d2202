import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.StringJoiner;
import javax.sql.DataSource;

/** What this folder's programs share: a pool to the database that the PG* variables name, and the transcript. */
final class Job {
    interface Step {
        void run() throws Exception;
    }

    private static boolean failed;

    private Job() {}

    static HikariDataSource pool(String options) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl("jdbc:postgresql://%s:%s/%s?%s"
                .formatted(System.getenv("PGHOST"), System.getenv("PGPORT"), System.getenv("PGDATABASE"), options));
        pool.setUsername(System.getenv("PGUSER"));
        pool.setPassword(System.getenv("PGPASSWORD"));
        return pool;
    }

    /** A failure waits for {@link #end}, so that one run shows them all. */
    static void step(String name, Step step) {
        System.out.println("== " + name);
        try {
            step.run();
        } catch (Exception e) {
            failed = true;
            e.printStackTrace(System.out);
        }
    }

    static void end() {
        System.exit(failed ? 1 : 0);
    }

    static void show(Object... values) {
        StringJoiner line = new StringJoiner("|");
        for (Object value : values) {
            line.add(String.valueOf(value));
        }
        System.out.println(line);
    }

    static void rows(ResultSet result) throws SQLException {
        try (result) {
            while (result.next()) {
                Object[] cells = new Object[result.getMetaData().getColumnCount()];
                for (int i = 0; i < cells.length; i++) {
                    cells[i] = result.getString(i + 1);
                }
                show(cells);
            }
        }
    }

    static void sql(DataSource source, String sql) throws SQLException {
        try (Connection connection = source.getConnection();
                Statement statement = connection.createStatement()) {
            if (statement.execute(sql)) {
                rows(statement.getResultSet());
            }
        }
    }

    /** Shows the SQLSTATE of a failure that is meant. */
    static void refused(Step step) throws Exception {
        try {
            step.run();
        } catch (Exception e) {
            Throwable cause = e;
            while (cause.getCause() != null && !(cause instanceof SQLException)) {
                cause = cause.getCause();
            }
            show(
                    cause instanceof SQLException error
                            ? error.getSQLState()
                            : e.getClass().getSimpleName());
            return;
        }
        throw new IllegalStateException("it was not refused");
    }
}
