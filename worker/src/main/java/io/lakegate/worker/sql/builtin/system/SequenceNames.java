package io.lakegate.worker.sql.builtin.system;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Keywords;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The sequences that a default names. They are stored with their schemas, and so mean the same to every session. */
public final class SequenceNames {
    private static final Set<String> FUNCTIONS = Set.of("nextval", "currval", "setval");

    /** A function's first argument, with its cast if it has one. */
    private record Mention(String name, int start, int end) {}

    private SequenceNames() {}

    public static String serialDefault(String schema, String name) {
        return "nextval(%s)".formatted(constant(Keywords.qualified(schema, name)));
    }

    /** A default as the client wrote it, made fit to store. */
    public static String qualified(Catalog catalog, String expression) {
        Function<Relation, String> inFull = found -> Keywords.qualified(found.schema(), found.name());
        return replaced(expression, name -> find(catalog, name).map(inFull).orElse(name));
    }

    /** A stored default, with no schemas that the search path makes needless. */
    static String shown(Catalog catalog, String expression) {
        String labelled = TypeText.shownLabel(catalog, expression);
        return replaced(
                labelled, name -> find(catalog, name).map(catalog::nameOf).orElse(name));
    }

    public static List<Relation> usedBy(Catalog catalog, String expression) {
        return mentions(expression).stream()
                .flatMap(mention -> find(catalog, mention.name()).stream())
                .distinct()
                .toList();
    }

    public static String replaced(String expression, UnaryOperator<String> names) {
        StringBuilder text = new StringBuilder(expression);
        for (Mention mention : mentions(expression).reversed()) {
            text.replace(mention.start(), mention.end(), constant(names.apply(mention.name())));
        }
        return text.toString();
    }

    private static String constant(String name) {
        return Sql.literal(name).text() + "::regclass";
    }

    private static Optional<Relation> find(Catalog catalog, String name) {
        try {
            return catalog.relation(ObjectNames.split(name));
        } catch (SqlException e) {
            // Whatever evaluates the default reports the bad name.
            return Optional.empty();
        }
    }

    private static List<Mention> mentions(String expression) {
        List<Mention> mentions = new ArrayList<>();
        if (FUNCTIONS.stream().noneMatch(Lexer.fold(expression)::contains)) {
            return mentions;
        }
        TokenCursor in = TokenCursor.of(expression);
        while (!in.atEnd()) {
            Token function = in.next();
            boolean called = function.isName() && FUNCTIONS.contains(function.value()) && in.accept("(");
            if (called && in.peek().kind() == Token.Kind.STRING) {
                Token name = in.next();
                boolean _ = in.accept("::", "regclass") || in.accept("::", "pg_catalog", ".", "regclass");
                if (in.at(")") || in.at(",")) {
                    mentions.add(new Mention(
                            name.value(), name.start(), in.previous().end()));
                }
            }
        }
        return mentions;
    }
}
