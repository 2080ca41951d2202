package io.lakegate.worker.sql.query;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.syntax.Span;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The client's text of a query, with some of its names replaced. */
public final class QueryText {
    private static final Set<String> JOINING =
            Set.of("natural", "join", "inner", "left", "right", "full", "cross", "on", "using");
    private static final Set<String> CLAUSES =
            Set.of("where", "group", "having", "window", "qualify", "order", "limit", "offset", "fetch", "for");
    private static final Set<String> SET_OPERATORS = Set.of("union", "intersect", "except");

    private record Edit(int end, String text) {}

    private final Source source;
    private final Map<Integer, Integer> tokenAt = new HashMap<>();
    private final SortedMap<Integer, Edit> edits = new TreeMap<>();

    public QueryText(Source source) {
        this.source = source;
        source.tokens().forEach(token -> tokenAt.put(token.start(), tokenAt.size()));
    }

    /** A query that gives the same rows under these names. */
    public static String renamed(String query, String range, List<String> names) {
        String items =
                names.stream().map(name -> Keywords.qualified(range, name)).collect(joining(", "));
        return "SELECT %s FROM (%s) %s%s".formatted(items, query, Keywords.quoteIfNeeded(range), Keywords.list(names));
    }

    /** After a name of so many parts that starts at this index of the text. */
    private TokenCursor after(int at, int parts) {
        TokenCursor in = new TokenCursor(source);
        in.moveTo(requireNonNull(tokenAt.get(at)) + 2 * parts - 1);
        return in;
    }

    public void replace(Expression.Name name, String text) {
        if (tokenAt.containsKey(name.at())) {
            Token last = after(name.at(), name.parts().size()).previous();
            edits.put(name.at(), new Edit(last.end(), text));
        }
    }

    void replace(Expression.Literal string, String value) {
        if (tokenAt.containsKey(string.at())) {
            edits.put(
                    string.at(),
                    new Edit(
                            after(string.at(), 1).previous().end(),
                            Sql.literal(value).text()));
        }
    }

    /** The star of TABLE, or of a query that starts with FROM, is not written. */
    void expand(Expression.Star star, String columns) {
        Token last = after(star.at(), star.qualifier().size() + 1).previous();
        if (last.is("*") || last.is("table")) {
            Span modifiers = star.modifiers().tokens().span();
            int end = (modifiers.isEmpty() ? last : source.tokens().get(modifiers.to() - 1)).end();
            edits.put(star.at(), new Edit(end, last.is("*") ? " " + columns + " " : "SELECT " + columns + " FROM"));
        }
    }

    /** Turns the NATURAL JOIN that starts here into one with USING. */
    void joinUsing(int at, List<String> columns) {
        TokenCursor in = after(at, 1);
        edits.put(at, new Edit(in.peek().start(), ""));
        in.skipTo(Set.of("join"));
        in.next();
        do {
            in.skip();
        } while (!in.atEnd() && !in.at(",") && !in.at(")") && (in.previous().is(".") || !endsItem(in)));
        edits.put(in.previous().end(), new Edit(in.previous().end(), " USING " + Keywords.list(columns) + " "));
    }

    private static boolean endsItem(TokenCursor in) {
        return in.atWord(JOINING) || in.atWord(CLAUSES) || in.atWord(SET_OPERATORS);
    }

    public void retarget(From.Table table, String schema, String name) {
        retarget(table, schema, name, table.alias().columns());
    }

    /** Names another relation, which the rest of the query knows by the old name and by these columns. */
    public void retarget(From.Table table, String schema, String name, List<String> columns) {
        TokenCursor in = after(table.at(), table.name().size());
        in.accept("*");
        String alias = table.alias().name();
        if (!alias.isEmpty()) {
            in.accept("as");
            in.next();
        }
        if (!table.alias().columns().isEmpty()) {
            in.skip();
        }
        String range = table.rangeName();
        String tail = range.equals(name) && columns.isEmpty()
                ? ""
                : " " + Keywords.quoteIfNeeded(range) + (columns.isEmpty() ? "" : Keywords.list(columns));
        edits.put(table.at(), new Edit(in.previous().end(), Keywords.qualified(schema, name) + tail));
    }

    public String text() {
        StringBuilder text = new StringBuilder();
        int copied = source.start();
        for (Map.Entry<Integer, Edit> edit : edits.entrySet()) {
            // A name inside a star's REPLACE has gone with the star.
            if (edit.getKey() < copied) {
                continue;
            }
            append(text, source.text().substring(copied, edit.getKey()));
            append(text, edit.getValue().text());
            copied = edit.getValue().end();
        }
        append(text, source.text().substring(copied, source.end()));
        return text.toString().strip();
    }

    /** A star needs no spaces round it, and the names in its place bring their own in case it had none. */
    private static void append(StringBuilder text, String piece) {
        boolean spaced = !text.isEmpty() && text.charAt(text.length() - 1) == ' ';
        if (spaced && !piece.isEmpty() && " \n,)".indexOf(piece.charAt(0)) >= 0) {
            text.setLength(text.length() - 1);
        }
        text.append(piece);
    }
}
