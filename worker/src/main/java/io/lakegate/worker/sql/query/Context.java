package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.fragment.Variance;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Span;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * The statement being translated.
 *
 * @param reads gathers what it reads, if it is a query to be stored
 */
public record Context(
        Source source, Typing typing, ViewDependencies reads, ChangePlanner changes, Variables variables) {
    private static final Set<String> QUERY_WORDS =
            Lexer.words("select from table values with pivot unpivot describe summarize show");
    private static final Set<String> BEFORE_LISTS = Lexer.words("""
            struct map union decimal numeric varchar by year month day hour bucket system bernoulli reservoir repeatable
            sample tablesample""");

    public Context {
        reads.reportTo(typing.findings());
    }

    public Context(Source source, Typing typing, ViewDependencies reads, ChangePlanner changes) {
        this(source, typing, reads, changes, Variables.NONE);
    }

    public Context(Source source, Typing typing, ViewDependencies reads) {
        this(source, typing, reads, ChangePlanner.none());
    }

    public Context(Source source, Typing typing) {
        this(source, typing, ViewDependencies.untraced());
    }

    Environment environment() {
        return typing.environment();
    }

    /** The client's own words, with each string in the one form that DuckDB reads as PostgreSQL does. */
    public Sql copy(Span span) {
        if (!span.isEmpty()) {
            typing.findings().leaveToEngine();
            changes.noteRead();
        }
        return words(span);
    }

    /** The same for the name of a type or a clause of constants, which even a restricted user may leave to DuckDB. */
    public Sql plainCopy(Span span) {
        return isPlain(span) ? typing.clearance().in(Clearance.Mode.TRUSTED, () -> copy(span)) : copy(span);
    }

    /** Whether it has no query, and nothing that may be a macro's call. */
    boolean isPlain(Span span) {
        List<Token> tokens = source.tokens();
        return IntStream.range(span.from(), span.to())
                .noneMatch(i -> tokens.get(i).isWord(QUERY_WORDS)
                        || (tokens.get(i).isName()
                                && tokens.get(i + 1).is("(")
                                && !tokens.get(i).isWord(BEFORE_LISTS)));
    }

    /** Runs a query of one text column, once the statement so far has been cleared. */
    List<String> texts(Sql query) {
        typing.clearance().requireMayRun(query);
        return typing.environment().texts(query);
    }

    private Sql words(Span span) {
        List<Sql> parts = new ArrayList<>();
        List<Token> tokens = source.tokens();
        for (int i = span.from(); i < span.to(); i++) {
            Token token = tokens.get(i);
            if (i > span.from() && tokens.get(i - 1).end() < token.start()) {
                parts.add(Sql.of(" "));
            }
            Sql sql = switch (token.kind()) {
                case STRING -> Sql.literal(token.value());
                case QUOTED_NAME -> Sql.name(token.value());
                case PARAMETER -> new Sql.Parameter(Integer.parseInt(token.value()));
                default -> Sql.verbatim(source.textOf(token));
            };
            boolean isCalled = token.isName() && tokens.get(i + 1).is("(");
            parts.add(new Sql.Located(
                    token.start(), isCalled ? sql.varying(Variance.ofFunction(Lexer.fold(token.value()))) : sql));
        }
        return new Sql.Sequence(parts);
    }

    /** The copy, with these translations in the places of the parts. */
    Sql copy(Span span, List<Expression.Part> parts, List<? extends Fragment> translations) {
        List<Fragment> pieces = new ArrayList<>();
        int copied = span.from();
        for (int i = 0; i < parts.size(); i++) {
            pieces.add(copy(new Span(copied, parts.get(i).span().from())));
            pieces.add(translations.get(i));
            copied = parts.get(i).span().to();
        }
        pieces.add(copy(new Span(copied, span.to())));
        return Sql.join(" ", pieces);
    }

    /** A space and a clause that names nothing, such as IGNORE NULLS, or else nothing. */
    public Sql clause(Span span) {
        return span.isEmpty() ? Sql.empty() : Sql.of(" $1", words(span));
    }

    Optional<List<SqlType.Field>> describe(Sql query) {
        return typing.environment().describe(withNulls(query));
    }

    /** The query with a NULL for each parameter, which DuckDB can describe. */
    public Sql withNulls(Sql query) {
        return query.withParameters(number -> {
            SqlType type = typing.parameter(number).type();
            return type.isUntyped() ? Value.NULL.sql() : Value.NULL.castTo(type).sql();
        });
    }

    public SqlException error(SqlState state, String message, int at) {
        return state.error(message).at(source.text(), at);
    }

    SqlException syntaxError(String message, int at) {
        return error(SqlState.SYNTAX_ERROR, message, at);
    }

    SqlException undefined(SqlState state, String kind, String name, int at) {
        return SqlException.missing(state, kind, name).at(source.text(), at);
    }

    /** An error from the step that points nowhere yet will point here. */
    public <T> T at(int at, Supplier<T> step) {
        try {
            return step.get();
        } catch (SqlException e) {
            throw e.fields().containsKey(SqlException.Field.POSITION) ? e : e.at(source.text(), at);
        }
    }
}
