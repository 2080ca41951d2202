package io.lakegate.worker.history;

import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Changes a statement's table references, from left to right, and leaves the rest of its text alone. SQL that DuckDB
 * prints from a syntax tree does not always mean what was parsed.
 */
final class TableEdits {
    private static final Set<String> NEEDS_FROM = Set.of("describe", "desc", "summarize", "show");

    private final Source source;
    private final TokenCursor in;
    private final StringBuilder text = new StringBuilder();
    private int copied;

    TableEdits(Source source) {
        this.source = source;
        in = new TokenCursor(source);
    }

    /** Adds an AT clause, and gives the table another name if there is one. */
    void pin(References.Table table, Optional<Sql> name, long snapshot) {
        boolean aliasFollows = replaceName(table, name);
        if (aliasFollows) {
            in.accept("as");
            in.next();
            if (in.at("(")) {
                in.skip();
            }
        }
        replace(in.previous().end(), in.previous().end(), Sql.of(" AT (VERSION => $1) ", Sql.number(snapshot)));
    }

    void inline(References.Table table, Sql query) {
        Sql subquery = Sql.of(table.hasAlias() ? "($1) " : "($1) AS $2", query, Sql.name(table.name()));
        replaceName(table, Optional.of(subquery));
    }

    /** Returns whether the table's alias comes next. DuckDB also lets it come first, with a colon. */
    private boolean replaceName(References.Table table, Optional<Sql> replacement) {
        while (!in.atEnd() && in.peek().start() < table.offset()) {
            in.next();
        }
        Token first = in.peek();
        Token before = in.index() == 0 ? first : in.previous();
        List<String> name = StatementHead.name(in);
        if (first.start() != table.offset() || name.isEmpty() || !name.getLast().equalsIgnoreCase(table.name())) {
            throw SnapshotPin.cannotPin("this reference to \"%s\"".formatted(table.name()));
        }
        Sql spelled = replacement.orElse(Sql.verbatim(
                source.text().substring(first.start(), in.previous().end())));
        in.accept("*");
        // The lake has no inheritance, so ONLY and the star say nothing.
        int start = before.is("table") || before.is("only") ? before.start() : first.start();
        boolean needsFrom = before.is("table") || NEEDS_FROM.stream().anyMatch(before::is);
        replace(start, in.previous().end(), Sql.of(needsFrom ? " FROM $1" : " $1", spelled));
        return table.hasAlias() && !before.is(":");
    }

    private void replace(int start, int end, Sql replacement) {
        text.append(source.text(), copied, start).append(replacement.text());
        copied = end;
    }

    String finish() {
        return text + source.text().substring(copied, source.end());
    }
}
