package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Statement.Assignment;
import io.lakegate.worker.sql.syntax.Statement.MergeAction;
import io.lakegate.worker.sql.syntax.Statement.Overriding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads a statement into a tree. What it cannot read is a syntax error, even if DuckDB would understand it. */
public final class Parser {
    private static final Set<String> STARTS =
            Keywords.setOf("select values table from with insert update delete merge describe desc summarize");

    private final TokenCursor in;
    private final QueryParser queries;
    private final ExpressionParser expressions;

    public Parser(TokenCursor in) {
        this.in = in;
        queries = new QueryParser(in, this::statement);
        expressions = queries.expressions;
    }

    /** Empty for a statement that is no query and no write, such as DROP TABLE. */
    public static Optional<Statement> parse(Source source) {
        TokenCursor in = new TokenCursor(source);
        if (!in.at("(") && !in.atWord(STARTS) && !in.atWord(PivotParser.STARTS)) {
            return Optional.empty();
        }
        Statement statement = new Parser(in).statement();
        in.expectEnd();
        return Optional.of(statement);
    }

    /** Reads one expression, and leaves the cursor after it. */
    public Expression expression() {
        return expressions.expression();
    }

    Expression.Part part() {
        return expressions.part();
    }

    /** Reads an expression that ends before NOT NULL and its like, as a column's default does. */
    Expression restrictedExpression() {
        return expressions.restricted();
    }

    /** A text that is one expression and nothing more. */
    public static Expression expression(Source source) {
        TokenCursor in = new TokenCursor(source);
        Expression expression = new Parser(in).expression();
        in.expectEnd();
        return expression;
    }

    /** The call of DuckDB's CALL, or the value of its SET VARIABLE. Empty for any other statement. */
    public static Optional<Expression.Part> soleExpression(Source source) {
        TokenCursor in = new TokenCursor(source);
        if (in.accept("set", "variable")) {
            in.name();
            in.expectEither("to", "=");
        } else if (!in.accept("call")) {
            return Optional.empty();
        }
        Expression.Part part = new Parser(in).part();
        in.expectEnd();
        return Optional.of(part);
    }

    private Statement statement() {
        Query.With with = queries.with();
        if (in.accept("insert")) {
            return insert(with);
        }
        if (in.accept("update")) {
            From.Table target = queries.from.target(true);
            List<Assignment> assignments = assignments();
            List<From> from = in.accept("from") ? queries.from.list() : List.of();
            return new Statement.Update(with, target, assignments, from, queries.clause("where"), returning());
        }
        if (in.accept("delete", "from")) {
            From.Table target = queries.from.target(true);
            List<From> using = in.accept("using") ? queries.from.list() : List.of();
            return new Statement.Delete(with, target, using, queries.clause("where"), returning());
        }
        return in.accept("merge", "into") ? merge(with) : queries.query(with);
    }

    private Statement insert(Query.With with) {
        in.expect("into");
        From.Table target = queries.from.target(false);
        boolean byName = !in.accept("by", "position") && in.accept("by", "name");
        List<Expression.Name> columns =
                !byName && in.at("(") && !queries.atQueryInParentheses() ? in.enclosed(this::column) : List.of();
        Overriding overriding = overriding();
        Query source = in.accept("default", "values") ? null : queries.query(queries.with());
        Statement.Conflict conflict = in.at("on", "conflict") ? conflict() : null;
        return new Statement.Insert(with, target, columns, byName, overriding, source, conflict, returning());
    }

    private Overriding overriding() {
        if (in.accept("overriding", "system", "value")) {
            return Overriding.SYSTEM_VALUE;
        }
        return in.accept("overriding", "user", "value") ? Overriding.USER_VALUE : Overriding.NOTHING;
    }

    private Statement.Conflict conflict() {
        int at = in.next().start();
        in.next();
        String constraint = in.accept("on", "constraint") ? in.name() : null;
        List<Expression> parts = List.of();
        Expression predicate = null;
        if (constraint == null && in.at("(")) {
            parts = in.enclosed(this::expression);
            predicate = queries.clause("where");
        }
        in.expect("do");
        if (in.accept("nothing")) {
            return new Statement.Conflict(constraint, parts, predicate, List.of(), null, at);
        }
        in.expect("update");
        return new Statement.Conflict(constraint, parts, predicate, assignments(), queries.clause("where"), at);
    }

    private Statement merge(Query.With with) {
        From.Table target = in.followedBy(queries.from.target(true), "using");
        From source = in.followedBy(queries.from.item(), "on");
        Expression on = expression();
        List<Statement.MergeWhen> actions = new ArrayList<>();
        do {
            in.expect("when");
            Statement.Match match = match();
            Expression condition = queries.clause("and");
            in.expect("then");
            actions.add(new Statement.MergeWhen(match, condition, mergeAction(match)));
        } while (in.at("when"));
        return new Statement.Merge(with, target, source, on, actions);
    }

    private Statement.Match match() {
        if (in.accept("matched")) {
            return Statement.Match.BOTH;
        }
        in.expect("not", "matched");
        if (in.accept("by", "source")) {
            return Statement.Match.NO_SOURCE;
        }
        in.accept("by", "target");
        return Statement.Match.NO_TARGET;
    }

    private MergeAction mergeAction(Statement.Match match) {
        if (in.accept("do", "nothing")) {
            return new MergeAction.Nothing();
        }
        if (match != Statement.Match.NO_TARGET) {
            if (in.accept("delete")) {
                return new MergeAction.Remove();
            }
            in.expect("update");
            return new MergeAction.Change(assignments());
        }
        in.expect("insert");
        List<Expression.Name> columns = in.at("(") ? in.enclosed(this::column) : List.of();
        Overriding overriding = overriding();
        if (columns.isEmpty() && in.accept("default", "values")) {
            return new MergeAction.Add(columns, overriding, List.of());
        }
        in.expect("values");
        return new MergeAction.Add(columns, overriding, expressions.row());
    }

    private List<Assignment> assignments() {
        in.expect("set");
        return expressions.commaList(() -> {
            List<Expression.Name> columns = in.at("(") ? in.enclosed(this::column) : List.of(column());
            List<Expression> subscripts = in.previous().is(")") ? List.of() : subscripts();
            in.expect("=");
            return new Assignment(columns, subscripts, expression());
        });
    }

    private List<Expression> subscripts() {
        List<Expression> subscripts = new ArrayList<>();
        while (in.accept("[")) {
            if (!in.at(":")) {
                subscripts.add(expression());
            }
            if (in.at(":")) {
                throw in.unsupported("assigning to a slice");
            }
            in.expect("]");
        }
        return subscripts;
    }

    private Expression.Name column() {
        return new Expression.Name(List.of(in.name()), in.previous().start());
    }

    private List<Query.Item> returning() {
        if (!in.accept("returning")) {
            return List.of();
        }
        List<Query.Item> items = queries.items();
        if (items.isEmpty()) {
            throw in.syntaxError();
        }
        return items;
    }
}
