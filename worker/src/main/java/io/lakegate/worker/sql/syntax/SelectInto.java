package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Definition.Head;
import io.lakegate.worker.sql.syntax.Definition.Name;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** SELECT INTO, which is CREATE TABLE AS with the table's name in the midst of the query. */
public final class SelectInto {
    private SelectInto() {}

    /** Moves from the start of a query's body to its INTO, if it has one. */
    public static boolean find(TokenCursor in) {
        if (!in.at("select")) {
            return false;
        }
        while (in.skipTo(Set.of("into", "from"))) {
            Token before = in.previous();
            if (!before.is("as") && !before.is(".") && !before.is("distinct")) {
                return in.at("into");
            }
            in.next();
        }
        return false;
    }

    static Optional<Definition> parse(Source source) {
        TokenCursor in = new TokenCursor(source);
        if (in.at("with")) {
            in.skipTo(Set.of("select", "insert", "update", "delete", "merge"));
        }
        if (!find(in)) {
            return Optional.empty();
        }
        List<Token> query = new ArrayList<>(source.tokens().subList(0, in.index()));
        in.next();
        boolean _ = modifier(in, Set.of("local", "global"));
        boolean temporary = modifier(in, Set.of("temp", "temporary"));
        boolean unlogged = modifier(in, Set.of("unlogged"));
        in.accept("table");
        Head head = new Head(Name.read(in), temporary, unlogged, false, false, Definition.Options.NONE);
        query.addAll(source.tokens().subList(in.index(), source.tokens().size()));
        return Optional.of(
                new Definition.CreateFromQuery(head, "table", List.of(), new Source(source.text(), query), true));
    }

    /** With no name after it, the word is the table's name. */
    private static boolean modifier(TokenCursor in, Set<String> words) {
        return (Keywords.namesColumn(in.peek(1)) || in.peek(1).is("table")) && in.acceptWord(words);
    }
}
