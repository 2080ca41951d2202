package io.lakegate.worker.sql.builtin.text;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.rules.JavaCall;
import io.lakegate.worker.sql.rules.Rule;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Functions that write or read pieces of SQL: quoted names, literals and Unicode escapes. */
final class Quotes {
    private static final Pattern NAME =
            Pattern.compile("\\s*+(?:\"((?:[^\"]++|\"\")++)\"|([A-Za-z_\\P{ASCII}][\\w$\\P{ASCII}]*+))\\s*+");
    private static final Pattern ESCAPE =
            Pattern.compile("\\\\(?:(\\\\)|(u?\\p{XDigit}{4}|\\+\\p{XDigit}{6}|U\\p{XDigit}{8}))?");

    private Quotes() {}

    static void addTo(RuleBook rules) {
        rules.java("quote_ident(text)", a -> Keywords.quoteIfNeeded(a.text(0)));
        JavaCall literal = rules.define("quote_literal(text)", a -> literal(a.text(0)));
        rules.add("quote_literal(*)", call -> literal.of(SqlType.TEXT, call.asText(0)));
        Rule nullable = call -> call.returning("coalesce($1, 'NULL')", call.call("quote_literal", call.argument(0)));
        rules.add("quote_nullable(*)", nullable);
        rules.java("parse_ident(text,bool)", a -> names(a.text(0), a.bool(1)));
        rules.java("unistr(text)", a -> unescaped(a.text(0)));
    }

    static String literal(String text) {
        return (text.contains("\\") ? "E'" : "'") + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    private static List<String> names(String text, boolean strict) {
        List<String> names = new ArrayList<>();
        Matcher name = NAME.matcher(text);
        for (int at = 0; name.region(at, text.length()).lookingAt(); at = name.end() + 1) {
            String quoted = name.group(1);
            names.add(quoted == null ? Lexer.fold(name.group(2)) : quoted.replace("\"\"", "\""));
            if (!text.startsWith(".", name.end())) {
                if (strict && name.end() < text.length()) {
                    break;
                }
                return names;
            }
        }
        throw SqlState.INVALID_PARAMETER_VALUE.error("string is not a valid identifier: \"%s\"", text);
    }

    private static String unescaped(String text) {
        String result = ESCAPE.matcher(text).replaceAll(escape -> {
            if (escape.group(1) != null) {
                return "\\\\";
            }
            if (escape.group(2) == null) {
                throw SqlState.SYNTAX_ERROR.error("invalid Unicode escape");
            }
            String digits = escape.group(2);
            long code = Long.parseLong(digits.substring(digits.length() % 2), 16);
            if (code == 0 || code > Character.MAX_CODE_POINT) {
                throw SqlState.INVALID_PARAMETER_VALUE.error("invalid Unicode code point: %04X", code);
            }
            return Matcher.quoteReplacement(Character.toString((int) code));
        });
        if (result.codePoints().anyMatch(code -> Character.getType(code) == Character.SURROGATE)) {
            throw SqlState.SYNTAX_ERROR.error("invalid Unicode surrogate pair");
        }
        return result;
    }
}
