package io.lakegate.worker.sql.gate;

import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/**
 * Finds a statement's tables and functions in one pass over its tokens.
 *
 * <p>It follows every place where DuckDB's grammar starts a table reference. In doubt it reports too much: a keyword
 * that is taken for a table does no harm. Only reserved words end a FROM list, as no alias can pass for one.
 */
final class Uses {
    /** Their FROM comes before a value. */
    private static final Set<String> TAKE_FROM = Set.of("extract", "substring", "trim", "overlay");

    private enum Next {
        ANYTHING,
        REFERENCE,
        NAME,
        TARGET
    }

    /** What is known inside one pair of brackets. */
    private static final class Level {
        private boolean inFromList;
        private boolean takesFrom;
    }

    private final Source source;
    private final List<Token> tokens;
    private final List<Use> found = new ArrayList<>();
    private final Deque<Level> outer = new ArrayDeque<>();
    private Level level = new Level();

    private Uses(Source source) {
        this.source = source;
        tokens = source.tokens();
    }

    static List<Use> in(Source source) {
        return new Uses(source).scan();
    }

    private List<Use> scan() {
        Next next = Next.ANYTHING;
        for (int i = 0; i < tokens.size() - 1; i++) {
            Token token = tokens.get(i);
            if (next != Next.ANYTHING && isPart(token)) {
                reference(i, next);
            }
            if (token.isName() && tokens.get(i + 1).is("(")) {
                found.add(new Use(Use.Kind.FUNCTION, List.of(token.value()), source, i + 1));
            }
            boolean isAlias = next == Next.REFERENCE && isPart(token) && is(i + 1, ":");
            if (isAlias) {
                i++;
            } else if (token.kind() == Token.Kind.PUNCTUATION) {
                next = afterPunctuation(i, next);
            } else {
                next = token.kind() == Token.Kind.WORD && !is(i - 1, ".") ? afterWord(i, next) : Next.ANYTHING;
            }
        }
        return found;
    }

    private void reference(int start, Next place) {
        List<String> parts = new ArrayList<>(List.of(tokens.get(start).value()));
        int end = start + 1;
        for (; is(end, ".") && isPart(tokens.get(end + 1)); end += 2) {
            parts.add(tokens.get(end + 1).value());
        }
        boolean called = place == Next.REFERENCE && is(end, "(");
        Use.Kind kind = called ? Use.Kind.TABLE_FUNCTION : place == Next.TARGET ? Use.Kind.TARGET : Use.Kind.TABLE;
        found.add(new Use(kind, parts, source, called ? end : -1));
    }

    private Next afterPunctuation(int i, Next now) {
        Token token = tokens.get(i);
        if (token.nesting() > 0) {
            outer.push(level);
            level = new Level();
            level.takesFrom = i > 0 && TAKE_FROM.contains(tokens.get(i - 1).value()) && !is(i + 1, "from");
            level.inFromList = is(i - 2, "rows") && is(i - 1, "from");
            return token.is("(") ? now : Next.ANYTHING;
        }
        if (token.nesting() < 0 && !outer.isEmpty()) {
            level = outer.pop();
        }
        return token.is(",") && level.inFromList ? Next.REFERENCE : Next.ANYTHING;
    }

    private Next afterWord(int i, Next now) {
        return switch (tokens.get(i).value()) {
            case "from" -> now == Next.ANYTHING && (level.takesFrom || isComparison(i)) ? Next.ANYTHING : startList();
            case "using" -> startList();
            case "join", "lateral", "pivot", "unpivot", "pivot_wider", "pivot_longer" -> Next.REFERENCE;
            case "call" -> i == 0 || tokens.getFirst().is("explain") ? Next.REFERENCE : Next.ANYTHING;
            case "pragma" -> i == 0 ? pragma() : Next.ANYTHING;
            case "only" -> now;
            case "into", "update" -> Next.TARGET;
            case "table", "truncate", "summarize", "desc" -> Next.NAME;
            case "describe", "show" -> described(i);
            case "with" -> {
                level.takesFrom = false;
                yield Next.ANYTHING;
            }
            case "select", "union", "except", "intersect" -> {
                level.takesFrom = false;
                yield endList(i);
            }
            case "where", "having", "window", "limit", "returning" -> endList(i);
            case "group", "order" -> is(i + 1, "by") ? endList(i) : Next.ANYTHING;
            default -> Next.ANYTHING;
        };
    }

    private boolean isComparison(int from) {
        return is(from - 1, "distinct") && (is(from - 2, "is") || is(from - 2, "not"));
    }

    /** Without a name, DuckDB lists the columns of everything. */
    private Next described(int i) {
        Token after = tokens.get(i + 1);
        if (after.is("all") || !(isPart(after) || after.is("("))) {
            found.add(Use.table(List.of(UnsafeDefinitions.ALL_COLUMNS)));
        }
        return Next.NAME;
    }

    /** Its argument is a table, as a name or in a string. */
    private Next pragma() {
        if (Lexer.fold(tokens.get(1).value()).equals("show_tables_expanded")) {
            found.add(Use.table(List.of(UnsafeDefinitions.ALL_COLUMNS)));
        }
        tokens.stream().skip(2).filter(Uses::isPart).forEach(token -> found.add(named(token.value())));
        return Next.ANYTHING;
    }

    private Next startList() {
        level.inFromList = true;
        return Next.REFERENCE;
    }

    private Next endList(int i) {
        level.inFromList &= is(i - 1, "as");
        return Next.ANYTHING;
    }

    private boolean is(int index, String text) {
        return index >= 0 && index < tokens.size() && tokens.get(index).is(text);
    }

    /** DuckDB takes a string for a name too. */
    static boolean isPart(Token token) {
        return token.isName() || token.kind() == Token.Kind.STRING;
    }

    /** The table that a function such as query_table takes this text for. */
    static Use named(String text) {
        List<String> parts = new ArrayList<>();
        StringBuilder part = new StringBuilder();
        boolean quoted = false;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c == '"') {
                quoted = !quoted;
            } else if (c == '.' && !quoted) {
                parts.add(part.toString());
                part.setLength(0);
            } else {
                part.append(c);
            }
        }
        parts.add(part.toString());
        return Use.table(parts);
    }
}
