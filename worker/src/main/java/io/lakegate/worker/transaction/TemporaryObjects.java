package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.declared.OnCommit;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.translate.Translator;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out DISCARD TEMP, and the ON COMMIT clauses of temporary tables. */
public record TemporaryObjects(SessionConnection engine, Transaction transaction, SessionEnvironment environment) {
    private static final Logger LOG = LoggerFactory.getLogger(TemporaryObjects.class);
    private static final StatementKind KIND = StatementKind.DISCARD_TEMP;
    private static final String LISTING = """
            SELECT 'VIEW', view_name FROM duckdb_views() WHERE database_name = 'temp' AND NOT internal
            UNION ALL SELECT 'TABLE', table_name FROM duckdb_tables() WHERE database_name = 'temp'
            """;

    public void drop() {
        if (!engine.ranDdl()) {
            return;
        }
        Connection connection = transaction.prepareToRunBeside(KIND);
        for (Row object : connection.query(LISTING)) {
            connection.execute("DROP $1 temp.main.$2", Sql.word(object.text(0)), Sql.name(object.text(1)));
            transaction.record(Analysis.ofWrite(KIND, RelationName.temporary(object.text(1)), Write.Mode.DROP));
        }
    }

    /** Each statement commits by itself, and touches nothing in the lake. */
    public void afterCommit() {
        Map<String, OnCommit> tables = engine.catalog().transientTables();
        if (tables.isEmpty()) {
            return;
        }
        try {
            Connection connection = engine.claim();
            tables.forEach((name, action) -> {
                if (action == OnCommit.DELETE_ROWS) {
                    connection.execute("TRUNCATE temp.main.$1", Sql.name(name));
                    return;
                }
                Sql drop = Sql.of("DROP TABLE pg_temp.$1 CASCADE", Sql.name(name));
                Translator translator =
                        environment.trusting(() -> new Translator(Lexer.statement(drop.text()), Map.of(), environment));
                translator.define(Sql::text).orElseThrow().script().run(step -> connection.execute(step));
            });
        } catch (EngineException | SqlException e) {
            // An error would tell the client that its commit had not happened.
            LOG.warn("Cannot empty or drop a session's temporary tables after its commit", e);
        } finally {
            engine.catalog().transactionEnded(true);
        }
    }
}
