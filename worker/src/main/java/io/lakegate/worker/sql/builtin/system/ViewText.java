package io.lakegate.worker.sql.builtin.system;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.syntax.Parser;
import io.lakegate.worker.sql.syntax.TableMentions;
import java.util.List;
import java.util.Optional;

/** A view's query as pg_get_viewdef gives it. A relation that the search path would not find gets its schema. */
final class ViewText {
    private ViewText() {}

    static Optional<String> of(Catalog catalog, Relation view) {
        List<Relation> unseen = catalog.dependencies(view).stream()
                .filter(read -> !catalog.isVisible(read))
                .toList();
        return view.viewSql()
                .map(sql -> sql.strip().replaceFirst(";$", ""))
                .map(sql -> " " + (unseen.isEmpty() ? sql : qualified(sql, unseen)) + ";");
    }

    /** A stored text has a bare name only where the view reads no other relation of that name. */
    private static String qualified(String sql, List<Relation> unseen) {
        StringBuilder text = new StringBuilder(sql);
        for (From.Table table : mentions(sql).reversed()) {
            unseen.stream()
                    .filter(read -> read.name().equals(table.name().getFirst()))
                    .findFirst()
                    .ifPresent(read -> text.insert(table.at(), Keywords.quoteIfNeeded(read.schema()) + "."));
        }
        return text.toString();
    }

    /** None in a query that only DuckDB can read. */
    private static List<From.Table> mentions(String sql) {
        try {
            return Parser.parse(Lexer.statement(sql))
                    .map(TableMentions::unqualified)
                    .orElse(List.of());
        } catch (SqlException e) {
            if (e.state() != SqlState.SYNTAX_ERROR && e.state() != SqlState.FEATURE_NOT_SUPPORTED) {
                throw e;
            }
            return List.of();
        }
    }
}
