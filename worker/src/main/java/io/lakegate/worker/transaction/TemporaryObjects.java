package io.lakegate.worker.transaction;

import io.lakegate.config.SqlText;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.declared.OnCommit;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.translate.Translation;
import io.lakegate.worker.sql.translate.Translator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** DISCARD TEMP, and ON COMMIT. */
public final class TemporaryObjects {
    private static final StatementKind KIND = StatementKind.DISCARD_TEMP;
    private static final String LISTING = """
            SELECT 'VIEW', view_name FROM duckdb_views() WHERE database_name = 'temp' AND NOT internal
            UNION ALL SELECT 'TABLE', table_name FROM duckdb_tables() WHERE database_name = 'temp'
            """;

    private TemporaryObjects() {}

    public static void drop(Transaction transaction) {
        if (!transaction.ranDdl()) {
            return;
        }
        Connection connection = transaction.prepareToRun(KIND);
        for (List<@Nullable String> object : connection.rows(LISTING)) {
            String name = SqlText.identifier(Objects.requireNonNull(object.get(1)));
            connection.execute("DROP " + object.get(0) + " temp.main." + name);
        }
    }

    /** Each statement commits by itself, and touches nothing in the lake. */
    static void afterCommit(SessionEngine engine, EngineEnvironment environment) {
        Map<String, OnCommit> tables = engine.catalog().transientTables();
        if (tables.isEmpty()) {
            return;
        }
        Connection connection = engine.claim();
        try {
            tables.forEach((name, action) -> {
                if (action == OnCommit.DELETE_ROWS) {
                    connection.execute("TRUNCATE temp.main." + SqlText.identifier(name));
                    return;
                }
                Source drop = Lexer.statements("DROP TABLE pg_temp.%s CASCADE".formatted(SqlText.identifier(name)))
                        .getFirst();
                Translation steps = new Translator(drop, Map.of(), environment)
                        .define(engine.shared().lake().alias(), Sql::text)
                        .orElseThrow();
                steps.script().run(step -> connection.execute(step.text()));
            });
        } finally {
            engine.catalog().transactionEnded(true);
        }
    }
}
