package io.lakegate.worker.sql.syntax;

import io.lakegate.config.SqlText;
import io.lakegate.worker.reference.ReferenceTable;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** PostgreSQL's keywords, by where they may serve as names. */
public final class Keywords {
    private static final Pattern PLAIN = Pattern.compile("[a-z_][a-z0-9_]*");

    /** U is unreserved, C may name a column, T may name a function or type, and R is reserved. */
    private static final Map<String, Character> CATEGORIES = new HashMap<>();

    private static final Set<String> NEED_AS = new HashSet<>();

    static {
        for (String[] row : ReferenceTable.KEYWORDS.rows()) {
            CATEGORIES.put(row[0], row[1].charAt(0));
            if (row[2].equals("f")) {
                NEED_AS.add(row[0]);
            }
        }
    }

    private Keywords() {}

    /** The words of a text, which has blanks between them. */
    public static Set<String> setOf(String words) {
        return Set.of(words.split("\\s+"));
    }

    public static boolean isKeyword(String word) {
        return CATEGORIES.containsKey(word);
    }

    /** A name as PostgreSQL prints it: in quotes only if it needs them. */
    public static String quoteIfNeeded(String name) {
        boolean plain = PLAIN.matcher(name).matches() && CATEGORIES.getOrDefault(name, 'U') == 'U';
        return plain ? name : SqlText.identifier(name);
    }

    public static String qualified(String first, String second) {
        return quoteIfNeeded(first) + "." + quoteIfNeeded(second);
    }

    /** Names between parentheses. */
    public static String list(List<String> names) {
        return names.stream().map(Keywords::quoteIfNeeded).collect(Collectors.joining(", ", "(", ")"));
    }

    static boolean namesColumn(Token token) {
        return token.isName() && category(token) != 'R' && category(token) != 'T';
    }

    static void requireColumnName(TokenCursor in) {
        if (!namesColumn(in.peek())) {
            throw in.syntaxError();
        }
    }

    static boolean namesFunction(Token token) {
        return token.isName() && category(token) != 'R';
    }

    /** Whether it may follow an expression in a select list without AS. */
    static boolean isBareLabel(Token token) {
        return token.kind() == Token.Kind.QUOTED_NAME || (token.isName() && !NEED_AS.contains(token.value()));
    }

    private static char category(Token token) {
        return token.kind() == Token.Kind.WORD ? CATEGORIES.getOrDefault(token.value(), 'U') : 'U';
    }
}
