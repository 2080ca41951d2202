package io.lakegate.worker.sql.query;

import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Parser;
import io.lakegate.worker.sql.syntax.Parsing;
import io.lakegate.worker.sql.syntax.Span;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Optional;

/** Translates the expressions that a record keeps as text, such as defaults and checks. */
public record StoredExpressions(Typing typing) {
    /** It has no place in the client's text. What the parser does not know, a plain DuckDB has declared. */
    public Value value(String text, Scope scope) {
        Source source = Lexer.statement(text);
        Expression expression = Parsing.tolerating(() -> Optional.of(Parser.expression(source)))
                .orElseGet(() -> new Expression.Opaque(Span.of(source), List.of(), 0));
        return new Expressions(new Context(source, typing), scope)
                .value(expression)
                .map(Sql::detached);
    }

    public Value value(String text, RangeVariable row) {
        return typing.settled(value(text, Scope.of(row)));
    }

    public Sql condition(String text, RangeVariable row) {
        return typing.convert(value(text, row), SqlType.BOOL, Conversions.Context.EXPLICIT)
                .sql();
    }
}
