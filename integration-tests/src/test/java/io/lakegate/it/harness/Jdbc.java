package io.lakegate.it.harness;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** One-line statements and queries on a JDBC connection. */
public final class Jdbc {
    private Jdbc() {}

    public static void execute(Connection connection, String... statements) throws SQLException {
        for (String sql : statements) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }

    /** A query's rows in the form of {@link Reply#lines}. */
    public static List<String> lines(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return lines(statement.executeQuery(query));
        }
    }

    /** Reads the remaining rows and closes the result. */
    public static List<String> lines(ResultSet result) throws SQLException {
        try (result) {
            var lines = new ArrayList<String>();
            while (result.next()) {
                var cells = new ArrayList<String>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    cells.add(result.getString(column));
                }
                lines.add(Reply.line(cells));
            }
            return lines;
        }
    }
}
