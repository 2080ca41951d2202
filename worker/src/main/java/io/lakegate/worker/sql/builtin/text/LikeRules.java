package io.lakegate.worker.sql.builtin.text;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.builtin.text.regex.SimilarTo;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Constants;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.rules.Value;
import java.util.List;
import java.util.Locale;

/** LIKE and ILIKE. PostgreSQL's escape is a backslash unless another is named, and DuckDB has none by default. */
final class LikeRules {
    /** DuckDB tries each place for each %, so its time grows as the text's length to this power. */
    private static final int MOST_WILDCARDS = 5;

    private LikeRules() {}

    static void addTo(RuleBook rules) {
        rules.add("~~(*) textlike(*) like(text,text) like(name,text)", call -> like(call, "LIKE"));
        rules.add("~~*(*) texticlike(*)", call -> like(call, "ILIKE"));
        rules.add("!~~(*) textnlike(*) notlike(text,text)", call -> Value.test("(NOT $1)", like(call, "LIKE")));
        rules.add("!~~*(*) texticnlike(*)", call -> Value.test("(NOT $1)", like(call, "ILIKE")));
        rules.java(
                "like_escape(text,text)",
                a -> escaped(a.text(0), a.text(1)),
                (call, java) -> call.constantText(0)
                        .flatMap(pattern -> call.constantText(1).map(mark -> Constants.text(escaped(pattern, mark))))
                        .orElseGet(() -> java.apply(call)));
    }

    private static Value like(Invocation call, String operator) {
        Value text = call.argument(0);
        Value pattern = call.argument(1);
        String constant = pattern.constantText().orElse("\\");
        boolean backtracks = operator.equals("ILIKE") || constant.contains("_") || constant.contains("\\");
        if (backtracks && constant.chars().filter(c -> c == '%').count() > MOST_WILDCARDS && !endsInEscape(constant)) {
            return call.call(operator.equals("ILIKE") ? "~*" : "~", text, Constants.text(asRegex(constant)));
        }
        if (operator.equals("ILIKE") && constant.chars().allMatch(c -> c < 128 && c != '\\')) {
            // DuckDB's own would lower the pattern for each row, and has no quick search for a word.
            return Value.test("(lower($1) LIKE $2)", text, Sql.literal(constant.toLowerCase(Locale.ROOT)));
        }
        if (!constant.contains("\\")) {
            return Value.test("($1 $2 $3)", text, Sql.word(operator), pattern);
        }
        if (pattern.constantText().isPresent() && endsInEscape(constant)) {
            // PostgreSQL notices only when a match gets that far, and has text left.
            Sql reaching = Sql.literal(constant.substring(0, constant.length() - 1) + "_%");
            Sql error =
                    Raise.error(SqlState.INVALID_ESCAPE_SEQUENCE, "LIKE pattern must not end with escape character");
            final String test = "(CASE $1 $2 $3 ESCAPE '\\' WHEN true THEN $4 WHEN false THEN false END)";
            return Value.test(test, text, Sql.word(operator), reaching, error);
        }
        Sql escaped = Sql.of("$1 $2 $3 ESCAPE '\\'", text, Sql.word(operator), pattern);
        String prefix = prefix(constant);
        // DuckDB prunes by a prefix, but does not look for one in a pattern that has an escape.
        return prefix.isEmpty() || operator.equals("ILIKE") || !Operands.repeatable(List.of(text))
                ? Value.test("($1)", escaped)
                : Value.test("(prefix($1, $2) AND $3)", text, Sql.literal(prefix), escaped);
    }

    private static String asRegex(String pattern) {
        StringBuilder regex = new StringBuilder("^");
        boolean escaped = false;
        for (int letter : pattern.codePoints().toArray()) {
            boolean escapes = letter == '\\' && !escaped;
            if (!escaped && (letter == '%' || letter == '_')) {
                regex.append(letter == '%' ? ".*" : ".");
            } else if (!escapes) {
                regex.append("\\.[]{}()*+?^$|".indexOf(letter) < 0 ? "" : "\\").appendCodePoint(letter);
            }
            escaped = escapes;
        }
        return regex.append('$').toString();
    }

    private static boolean endsInEscape(String pattern) {
        int at = 0;
        while (at < pattern.length()) {
            at += pattern.charAt(at) == '\\' ? 2 : 1;
        }
        return at > pattern.length();
    }

    private static String prefix(String pattern) {
        StringBuilder prefix = new StringBuilder();
        int at = 0;
        while (at < pattern.length() && "%_".indexOf(pattern.charAt(at)) < 0) {
            at += pattern.charAt(at) == '\\' ? 2 : 1;
            prefix.append(pattern, at - 1, Math.min(at, pattern.length()));
        }
        return prefix.toString();
    }

    /** The same pattern with a backslash as its escape. */
    private static String escaped(String pattern, String escape) {
        int mark = SimilarTo.escapeCharacter(escape);
        StringBuilder out = new StringBuilder();
        boolean afterMark = false;
        for (int letter : pattern.codePoints().toArray()) {
            boolean marks = letter == mark && !afterMark;
            if (marks || (letter == '\\' && !afterMark)) {
                out.append('\\');
            }
            if (!marks) {
                out.appendCodePoint(letter);
            }
            afterMark = marks;
        }
        return out.toString();
    }
}
