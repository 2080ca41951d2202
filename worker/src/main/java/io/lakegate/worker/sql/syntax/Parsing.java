package io.lakegate.worker.sql.syntax;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Source;
import java.util.Optional;
import java.util.function.Supplier;

/** What becomes of a text that the parsers cannot read: a client's is refused, and a stored one is left to DuckDB. */
public final class Parsing {
    public static final String OTHER_DIALECT =
            "To have DuckDB read the statement as its own SQL, SET lakegate.dialect = duckdb.";

    private Parsing() {}

    /** Reads the statement, and looks at no name in it. */
    public static void checkSyntax(Source source) {
        Definition definition = reading(() -> DefinitionParser.parse(source)).orElse(null);
        switch (definition) {
            case Definition.CreateFromQuery create -> requireQuery(create.query());
            case Definition.CreateRecursiveView create -> requireQuery(create.query());
            case null ->
                reading(() -> Parser.parse(source).isPresent()
                        || Parser.soleExpression(source).isPresent());
            default -> {}
        }
    }

    public static void requireQuery(Source source) {
        if (reading(() -> Parser.parse(source)).filter(Query.class::isInstance).isEmpty()) {
            throw source.syntaxError(source.tokens().getFirst());
        }
    }

    /** What the parser cannot read is never passed on, since all of it would then have DuckDB's meaning. */
    public static <T> T reading(Supplier<T> parser) {
        try {
            return parser.get();
        } catch (SqlException e) {
            boolean hinted = e.fields().containsKey(SqlException.Field.HINT);
            throw e.state() == SqlState.SYNTAX_ERROR && !hinted ? e.withHint(OTHER_DIALECT) : e;
        }
    }

    /** For stored text, which a plain DuckDB may have written. Empty if it is no query or write that the parser knows. */
    public static Optional<Statement> stored(Source source) {
        return tolerating(() -> Parser.parse(source));
    }

    public static Optional<Query> storedQuery(Source source) {
        return stored(source).filter(Query.class::isInstance).map(Query.class::cast);
    }

    public static <T> Optional<T> tolerating(Supplier<Optional<T>> parser) {
        try {
            return parser.get();
        } catch (SqlException e) {
            if (e.state() != SqlState.SYNTAX_ERROR) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
