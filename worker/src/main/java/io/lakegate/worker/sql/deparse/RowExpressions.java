package io.lakegate.worker.sql.deparse;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.Findings;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.query.Expressions;
import io.lakegate.worker.sql.query.Scope;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Parser;
import io.lakegate.worker.sql.syntax.Span;
import io.lakegate.worker.sql.types.Signature;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.sql.types.Volatility;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Checks the expressions of a table's constraints and indexes, and gives the texts of them that are kept. */
public record RowExpressions(
        Context context, Function<Sql, String> evaluator, Relation table, Expressions expressions) {
    public enum Use {
        CHECK("check constraint", "CHECK"),
        POLICY("policy expression", "POLICY"),
        PREDICATE("index predicate", "WHERE"),
        INDEXED("index expression", ""),
        GENERATED("column generation expression", "");

        private final String noun;
        private final String clause;

        Use(String noun, String clause) {
            this.noun = noun;
            this.clause = clause;
        }
    }

    /**
     * @param text as written, but with each column bare and in quotes
     * @param columns in the order of their first mention
     */
    public record Checked(String text, Constraint.Shown shown, List<String> columns, SqlType type, boolean isCall) {}

    public RowExpressions(Context context, Function<Sql, String> evaluator, Relation table) {
        this(context, evaluator, table, new Expressions(context, Scope.of(table)));
    }

    /** For a text that was kept, after a column's type has changed. */
    public Checked recheck(String text, Use use) {
        Source source = Lexer.statement(text);
        Expression.Part parsed = new Expression.Part(new Parser(new TokenCursor(source)).expression(), Span.of(source));
        return new RowExpressions(new Context(source, context.typing()), evaluator, table).check(parsed, use);
    }

    public Checked check(Expression.Part parsed, Use use) {
        Expression whole = parsed.value();
        List<Expression> nodes = whole.nodes();
        nodes.forEach(node -> admit(node, use));
        Findings findings = context.typing().findings();
        Volatility before = findings.restartVolatility();
        SqlType type = use.clause.isEmpty()
                ? context.typing().settled(expressions.value(whole)).type()
                : expressions.as(SqlType.BOOL, whole, use.clause).type();
        Volatility volatility = findings.restartVolatility();
        findings.note(before.and(volatility));
        if (use != Use.CHECK && use != Use.POLICY && volatility != Volatility.IMMUTABLE) {
            throw SqlState.INVALID_OBJECT_DEFINITION.error("functions in %s must be marked IMMUTABLE", use.noun);
        }
        Map<Integer, Expression.Name> names = new TreeMap<>();
        for (Expression node : nodes) {
            if (node instanceof Expression.Name name) {
                names.put(name.at(), name);
            }
        }
        ConstantPrinter constants = new ConstantPrinter(context.typing(), evaluator);
        DeparsedExpression printed = new ExpressionPrinter(context, expressions, constants).as(whole, type);
        List<String> columns = names.values().stream()
                .map(name -> name.parts().getLast())
                .distinct()
                .toList();
        Constraint.Shown shown = new Constraint.Shown(printed.plain(), printed.pretty());
        boolean isCall = printed.shape() == DeparsedExpression.Shape.CALL;
        return new Checked(text(parsed.span(), names, constants.fixed()), shown, columns, type, isCall);
    }

    private void admit(Expression node, Use use) {
        switch (node) {
            case Expression.Subquery _, Expression.Exists _, Expression.ArrayQuery _ ->
                throw unsupported("cannot use subquery in " + use.noun, node);
            case Expression.Parameter parameter ->
                throw context.error(
                        SqlState.UNDEFINED_PARAMETER, "there is no parameter $" + parameter.number(), node.at());
            case Expression.Opaque _,
                    Expression.Star _,
                    Expression.ListOf _,
                    Expression.Lambda _,
                    Expression.Columns _ -> throw unsupported("this syntax is not supported in a " + use.noun, node);
            case Expression.Name name -> admit(name, use);
            case Expression.Call call -> admit(call, use);
            default -> {}
        }
    }

    private void admit(Expression.Name name, Use use) {
        List<String> parts = name.parts();
        expressions.value(name);
        if (table.column(parts.getLast()).isEmpty()
                || (parts.size() > 1 && !parts.get(parts.size() - 2).equals(table.name()))) {
            String written = String.join(".", parts);
            throw unsupported("a %s can name only columns, and \"%s\" is not one".formatted(use.noun, written), name);
        }
    }

    private void admit(Expression.Call call, Use use) {
        String name = call.name().getLast();
        String refusal = "%s functions are not allowed in " + use.noun + "s";
        if (call.name().size() > 1
                && table.column(call.name().get(call.name().size() - 2)).isPresent()) {
            throw unsupported("a method call on a column is not supported in a " + use.noun, call);
        }
        if (call.over() != null) {
            throw context.error(SqlState.WINDOWING_ERROR, refusal.formatted("window"), call.at());
        }
        if (Signature.anyIsAggregate(name)) {
            throw context.error(SqlState.GROUPING_ERROR, refusal.formatted("aggregate"), call.at());
        }
        if (Signature.named(name).stream().anyMatch(Signature::returnsSet)) {
            throw unsupported(refusal.formatted("set-returning"), call);
        }
    }

    private SqlException unsupported(String message, Expression node) {
        return context.error(SqlState.FEATURE_NOT_SUPPORTED, message, node.at());
    }

    private String text(Span span, Map<Integer, Expression.Name> names, Map<Integer, String> constants) {
        Source source = context.source();
        List<String> words = new ArrayList<>();
        int index = span.from();
        while (index < span.to()) {
            Token token = source.tokens().get(index);
            Expression.Name name = names.get(token.start());
            if (name != null) {
                words.add(Sql.name(name.parts().getLast()).text());
                index += 2 * name.parts().size() - 1;
            } else {
                boolean isString = token.kind() == Token.Kind.STRING && !source.isNational(token);
                String value = constants.getOrDefault(token.start(), token.value());
                words.add(isString ? Sql.literal(value).text() : source.textOf(token));
                index++;
            }
        }
        return String.join(" ", words);
    }
}
