package io.lakegate.worker.sql.gate;

import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import java.util.List;
import java.util.Set;

/** Finds the columns that a statement in DuckDB's SQL updates, by its tokens. In doubt it finds too many. */
public final class Assignments {
    private static final Set<String> ENDS = Set.of("where", "when", "returning");

    private Assignments() {}

    public static boolean mayAssign(Source statement, String column) {
        List<Token> tokens = statement.tokens();
        boolean inList = false;
        int depth = 0;
        for (int i = 1; i < tokens.size() - 1; i++) {
            Token before = tokens.get(i - 1);
            Token token = tokens.get(i);
            depth += token.is("case") ? 1 : token.is("end") ? -1 : token.nesting();
            // The short forms of MERGE set every column.
            boolean setsAll = before.is("then")
                    && token.is("update")
                    && (!tokens.get(i + 1).is("set") || tokens.get(i + 2).is("*"));
            boolean startsItem = inList && (before.is("set") || before.is(",") || before.is("("));
            if (setsAll || (startsItem && token.isName() && token.value().equalsIgnoreCase(column))) {
                return true;
            }
            inList = token.is("set") || (inList && !(depth == 0 && token.isWord(ENDS)));
        }
        return false;
    }
}
