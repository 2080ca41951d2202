package io.lakegate.worker.sql.gate;

import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import java.util.List;

/**
 * A place where a statement may name a table or a function.
 *
 * @param parts the name, with its qualifiers
 * @param open the index of the parenthesis after a function's name, or -1
 */
record Use(Kind kind, List<String> parts, Source source, int open) {
    enum Kind {
        TABLE,
        /** A table that INSERT, UPDATE or MERGE writes. */
        TARGET,
        TABLE_FUNCTION,
        FUNCTION
    }

    private static final Source NOWHERE = Lexer.statement("table");

    /** A table that something other than a statement's own tokens names. */
    static Use table(List<String> parts) {
        return new Use(Kind.TABLE, parts, NOWHERE, -1);
    }

    /** In lower case, without qualifiers. */
    String name() {
        return Lexer.fold(parts.getLast());
    }
}
