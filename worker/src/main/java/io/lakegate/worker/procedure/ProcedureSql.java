package io.lakegate.worker.procedure;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.SqlException;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.TokenAnalysis;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.statement.StatementContext;
import java.util.List;

/**
 * Runs a procedure's own statements in the transaction of the session that called it.
 *
 * @param writing the kind of its statements that read or change rows
 * @param defining the kind of its definitions
 */
record ProcedureSql(StatementContext context, StatementKind writing, StatementKind defining) {
    void write(@CompileTimeConstant String template, Fragment... fillings) {
        run(writing, Sql.of(template, fillings));
    }

    void define(@CompileTimeConstant String template, Fragment... fillings) {
        run(defining, Sql.of(template, fillings));
    }

    private void run(StatementKind kind, Sql sql) {
        Analysis analysis = TokenAnalysis.of(sql.text(), alias());
        Connection connection = context.transaction().prepareToRun(kind);
        context.transaction().lockToWrite(analysis);
        connection.count(sql);
        context.transaction().record(analysis);
    }

    Rows query(@CompileTimeConstant String template, Fragment... fillings) {
        return context.transaction().prepareToRun(writing).query(template, fillings);
    }

    String alias() {
        return context.lake().alias();
    }

    Sql inLake(String... name) {
        return Sql.of("$1.$2", Sql.name(alias()), Sql.name(List.of(name)));
    }

    /** Reads a table's name from text, by the rules of SQL: the table, or the schema and the table. */
    static List<String> tableName(String text) {
        List<Source> sources = Lexer.statements(text);
        if (sources.size() == 1) {
            TokenCursor in = new TokenCursor(sources.getFirst());
            List<String> name = StatementHead.name(in);
            if (in.atEnd() && name.size() <= 2 && in.previous().isName()) {
                return name;
            }
        }
        throw SqlException.invalidParameter("\"%s\" is not a table's name".formatted(text))
                .withHint("Write schema.table, with double quotes round a part that needs them in SQL.");
    }
}
