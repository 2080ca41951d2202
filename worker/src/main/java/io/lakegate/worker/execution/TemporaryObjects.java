package io.lakegate.worker.execution;

import io.lakegate.config.SqlText;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.command.StatementKind;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** DISCARD TEMP. */
public final class TemporaryObjects {
    private static final StatementKind KIND =
            new StatementKind("DISCARD TEMP", StatementKind.Effect.CHANGES_ROWS, false);
    private static final String LISTING = """
            SELECT 'VIEW', view_name FROM duckdb_views() WHERE database_name = 'temp' AND NOT internal
            UNION ALL SELECT 'TABLE', table_name FROM duckdb_tables() WHERE database_name = 'temp'
            """;

    private TemporaryObjects() {}

    public static void drop(Transaction transaction) {
        if (!transaction.ranDdl()) {
            return;
        }
        Connection connection = transaction.toRun(KIND);
        for (List<@Nullable String> object : connection.rows(LISTING)) {
            String name = SqlText.identifier(Objects.requireNonNull(object.get(1)));
            connection.execute("DROP " + object.get(0) + " temp.main." + name);
        }
    }
}
