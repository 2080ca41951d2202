package io.lakegate.protocol;

import java.util.regex.Pattern;

/** Takes the passwords of roles out of a statement's text, before that is kept or shown. */
public final class PasswordMask {
    private static final String WORD = "password";

    /** A comment, an escape or the seam of a built string may hide the second word. */
    private static final Pattern ROLE_STATEMENT =
            Pattern.compile("(?i)(?:create|alter)\\s*+(?:(?:role|user|group)\\b|/\\*|--|[\\\\'%$])");

    private PasswordMask() {}

    /**
     * If the text may set a role's password, cuts it at the word PASSWORD or at its first literal, whichever comes first.
     * The literal's end is not looked for, since a DO block can build the statement from pieces that stand anywhere.
     */
    public static String apply(String sql) {
        int end = endOfWord(sql);
        if (end < 0 || !ROLE_STATEMENT.matcher(sql).find()) {
            return sql;
        }
        int kept = 0;
        while (kept < end && sql.charAt(kept) != '\'' && sql.charAt(kept) != '$') {
            kept++;
        }
        return sql.substring(0, kept).stripTrailing() + " ***";
    }

    private static int endOfWord(String sql) {
        for (int i = 0; i <= sql.length() - WORD.length(); i++) {
            if ((sql.charAt(i) | ' ') == 'p' && sql.regionMatches(true, i, WORD, 0, WORD.length())) {
                return i + WORD.length();
            }
        }
        return -1;
    }
}
