package io.lakegate.worker.sql.lex;

import java.util.Set;

/**
 * One token of a client's text.
 *
 * @param value a word in lower case, a quoted name or string with its quoting undone, or else the text as written
 */
public record Token(Kind kind, int start, int end, String value) {
    public enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        /** B'..' or X'..'. The value starts with the letter. */
        BIT_STRING,
        NUMBER,
        /** $1. The value is the number. */
        PARAMETER,
        OPERATOR,
        PUNCTUATION,
        END
    }

    /** Whether this is the given keyword, operator or punctuation, rather than a string or quoted name like it. */
    public boolean is(String text) {
        return value.equals(text) && (kind == Kind.WORD || kind == Kind.PUNCTUATION || kind == Kind.OPERATOR);
    }

    /** Whether this is one of these keywords. */
    public boolean isWord(Set<String> words) {
        return kind == Kind.WORD && words.contains(value);
    }

    public boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    /** 1 for an opening bracket of any shape, -1 for a closing one, and otherwise 0. */
    public int nesting() {
        if (kind != Kind.PUNCTUATION) {
            return 0;
        }
        return switch (value) {
            case "(", "[", "{" -> 1;
            case ")", "]", "}" -> -1;
            default -> 0;
        };
    }
}
