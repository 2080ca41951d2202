package io.lakegate.worker.sql.command;

import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What a statement's first words say: its verb, and the object that it acts on.
 *
 * @param start the index of the first token after any EXPLAIN and its options
 * @param verbIndex the index of the verb, which follows any WITH clause
 * @param object the kind of object, such as "table", for CREATE, ALTER, DROP and COMMENT
 * @param target the parts of the object's name, or none
 * @param end the index of the first token after all this
 */
public record StatementHead(
        int start, int verbIndex, String verb, String object, boolean temporary, List<String> target, int end) {

    public static StatementHead of(Source source) {
        TokenCursor in = new TokenCursor(source);
        if (in.accept("explain")) {
            KindSyntax.skipExplainOptions(in);
        }
        int start = in.index();
        if (in.accept("with")) {
            KindSyntax.skipCommonTables(in);
        }
        int verbIndex = in.index();
        String verb = word(in);
        String object = "";
        boolean temporary = false;
        List<String> target = List.of();
        switch (verb) {
            case "insert", "update", "delete", "merge", "truncate", "copy" -> {
                if (in.accept("or")) {
                    word(in);
                }
                in.acceptWord(Set.of("into", "from", "table"));
                in.accept("only");
                target = name(in);
            }
            case "create", "alter", "drop", "comment" -> {
                in.accept("on");
                while (in.acceptWord(KindSyntax.MODIFIERS)) {
                    temporary |= in.previous().is("temp") || in.previous().is("temporary");
                }
                in.accept("materialized");
                object = word(in);
                target = definedName(object, in);
            }
            default -> {}
        }
        return new StatementHead(start, verbIndex, verb, object, temporary, target, in.index());
    }

    /** Whether the statement is a query, rather than one that holds a query. */
    public boolean isQuery() {
        return verb.isEmpty() || KindSyntax.QUERIES.contains(verb);
    }

    /** The parts of a qualified name, or none if no name comes next. DuckDB takes a string for a name too. */
    public static List<String> name(TokenCursor in) {
        List<String> parts = new ArrayList<>();
        while (in.peek().isName() || in.peek().kind() == Token.Kind.STRING) {
            parts.add(in.next().value());
            if (!in.accept(".")) {
                break;
            }
        }
        return parts;
    }

    private static String word(TokenCursor in) {
        return in.peek().kind() == Token.Kind.WORD ? in.next().value() : "";
    }

    /** An index or a column counts as its table. */
    private static List<String> definedName(String object, TokenCursor in) {
        if (object.equals("macro")) {
            in.accept("table");
        }
        if (!in.accept("if", "exists")) {
            in.accept("if", "not", "exists");
        }
        List<String> name = in.at("on") ? List.of() : name(in);
        if (object.equals("index") && in.accept("on")) {
            return name(in);
        }
        return object.equals("column") && !name.isEmpty() ? name.subList(0, name.size() - 1) : name;
    }
}
