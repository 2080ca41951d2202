package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Query.Body;
import io.lakegate.worker.sql.syntax.Query.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads queries. */
final class QueryParser {
    private static final Set<String> STARTS = Set.of("select", "with", "table", "from");
    private static final Set<String> REPORTS = Set.of("describe", "desc", "summarize", "show");
    private static final Set<String> CONTINUATIONS =
            Set.of("union", "intersect", "except", "order", "limit", "offset", "fetch", "for");
    private static final Set<String> AFTER_ITEMS =
            Keywords.setOf("from into where group having window union intersect except order limit offset fetch for");

    final ExpressionParser expressions;
    final FromParser from;
    private final TokenCursor in;
    private final Supplier<Statement> statement;

    /** The supplier reads the statement of a common table, which may be a write. */
    QueryParser(TokenCursor in, Supplier<Statement> statement) {
        this.in = in;
        this.statement = statement;
        expressions = new ExpressionParser(in, this);
        from = new FromParser(in, expressions, this);
    }

    /** In ((SELECT 1) UNION ...) the outer parentheses hold a query, and in ((SELECT 1) + 1) they do not. */
    boolean atQueryInParentheses() {
        int opened = 0;
        while (in.peek(opened).is("(") && opened <= ExpressionParser.DEEPEST) {
            opened++;
        }
        if (opened == 0) {
            return false;
        }
        Token word = in.peek(opened);
        Token after = in.peek(opened + 1);
        boolean hasSubject = Keywords.namesColumn(after)
                || STARTS.contains(after.value())
                || after.is("all")
                || after.kind() == Token.Kind.STRING
                || after.is("(");
        boolean query = word.isWord(STARTS)
                || (word.is("values") && after.is("("))
                || (hasSubject && (word.isWord(REPORTS) || word.isWord(PivotParser.STARTS)));
        int start = in.index();
        in.moveTo(start + opened - 1);
        for (int level = opened; query && level > 1; level--) {
            if (level == opened) {
                in.skip();
            }
            query = in.at(")") || in.atWord(CONTINUATIONS);
            while (query && !in.accept(")")) {
                in.skip();
            }
        }
        in.moveTo(start);
        return query;
    }

    Query inParentheses() {
        in.expect("(");
        return in.followedBy(query(with()), ")");
    }

    Query.With with() {
        if (!in.accept("with")) {
            return Query.With.NONE;
        }
        boolean recursive = in.accept("recursive");
        return new Query.With(recursive, in.separated(",", this::commonTable));
    }

    private Query.CommonTable commonTable() {
        int at = in.peek().start();
        String name = in.name();
        List<String> columns = in.followedBy(in.optionalNameList(), "as");
        int hintFrom = in.index();
        boolean _ = in.accept("not", "materialized") || in.accept("materialized");
        Span hint = new Span(hintFrom, in.index());
        in.expect("(");
        Statement body = in.followedBy(expressions.nested(statement), ")");
        return new Query.CommonTable(name, columns, hint, body, at);
    }

    Query query(Query.With with) {
        expressions.descend();
        Body body = intersection();
        while (in.at("union") || in.at("except")) {
            body = combined(body, this::intersection);
        }
        List<Query.Sort> order = orderBy();
        List<Locking> locking = locking();
        Query.Limit limit = limit();
        locking.addAll(locking());
        expressions.ascend(1);
        return new Query(with, body, order, limit, locking);
    }

    private Body intersection() {
        Body body = simple();
        while (in.at("intersect")) {
            body = combined(body, this::simple);
        }
        return body;
    }

    private Body combined(Body left, Supplier<Body> right) {
        Token operator = in.next();
        boolean all = !in.accept("distinct") && in.accept("all");
        boolean byName = in.accept("by", "name");
        return new Query.SetOperation(
                operator.value().toUpperCase(Locale.ROOT), all, byName, left, right.get(), operator.start());
    }

    private Body simple() {
        if (in.at("(")) {
            return new Query.Nested(inParentheses());
        }
        if (in.accept("values")) {
            return new Query.Values(expressions.commaList(expressions::row));
        }
        if (in.atWord(PivotParser.STARTS)) {
            return new PivotParser(in, this).statement();
        }
        return in.atWord(REPORTS) ? report() : select();
    }

    private Body report() {
        int start = in.index();
        in.next();
        if (in.at("(") || in.at("values") || in.atWord(STARTS) || in.atWord(PivotParser.STARTS)) {
            return new Query.Report(new Span(start, in.index()), query(with()));
        }
        in.accept("all");
        while (in.peek().isName() || in.peek().kind() == Token.Kind.STRING || in.at(".")) {
            in.next();
        }
        return new Query.Report(new Span(start, in.index()), null);
    }

    /** Also TABLE t, and DuckDB's form with FROM first. */
    private Body select() {
        int at = in.peek().start();
        List<From> sources = in.accept("table") ? List.of(from.table()) : in.accept("from") ? from.list() : List.of();
        List<Item> items = List.of(new Item(new Expression.Star(List.of(), Expression.Modifiers.NONE, at), null));
        boolean distinct = false;
        List<Expression> distinctOn = List.of();
        if (sources.isEmpty() || in.at("select")) {
            in.expect("select");
            distinct = !in.accept("all") && in.accept("distinct");
            distinctOn = distinct && in.accept("on") ? expressions.row() : List.of();
            items = items();
        }
        Span into = into();
        if (sources.isEmpty() && in.accept("from")) {
            sources = from.list();
        }
        Expression where = clause("where");
        List<Expression> groupBy = in.accept("group", "by") ? groupBy() : List.of();
        Expression having = clause("having");
        List<Query.NamedWindow> windows = in.accept("window") ? in.separated(",", this::namedWindow) : List.of();
        Expression qualify = clause("qualify");
        return new Query.Select(
                distinct, distinctOn, items, into, sources, where, groupBy, having, windows, qualify, sample());
    }

    List<Item> items() {
        List<Item> items = new ArrayList<>();
        while (!in.atEnd() && !in.at(")") && !in.atWord(AFTER_ITEMS)) {
            items.add(item());
            if (!in.accept(",")) {
                break;
            }
        }
        return items;
    }

    Item item() {
        if (in.peek().isName() && in.peek(1).is(":")) {
            String alias = in.name();
            in.next();
            return new Item(expressions.expression(), alias);
        }
        Expression value = DuckDbOperandParser.byPattern(expressions.expression());
        boolean bare = Keywords.isBareLabel(in.peek()) && !in.at("select") && !from.atQualify();
        return new Item(value, in.accept("as") || bare ? DuckDbOperandParser.nameOrString(in) : null);
    }

    private Span into() {
        if (!in.accept("into")) {
            return Span.NONE;
        }
        int start = in.index();
        while (in.peek(1).isName()
                && !AFTER_ITEMS.contains(in.peek(1).value())
                && in.atWord(Set.of("local", "global", "temp", "temporary", "unlogged", "table"))) {
            in.next();
        }
        in.qualifiedName();
        return new Span(start, in.index());
    }

    @Nullable
    Expression clause(String word) {
        return in.accept(word) ? expressions.expression() : null;
    }

    private List<Expression> groupBy() {
        if (in.at("all") && !Keywords.namesColumn(in.peek(1)) && !in.peek(1).is("(")) {
            return List.of(new Expression.All(in.next().start()));
        }
        in.accept("all");
        return expressions.commaList(this::grouping);
    }

    private Expression grouping() {
        int at = in.peek().start();
        if (in.accept("(", ")")) {
            return new Expression.Row(List.of(), at);
        }
        String words = in.accept("grouping", "sets", "(")
                ? "GROUPING SETS"
                : in.accept("rollup", "(") ? "ROLLUP" : in.accept("cube", "(") ? "CUBE" : "";
        if (words.isEmpty()) {
            return expressions.expression();
        }
        List<Expression> members = expressions.nested(() -> in.separated(",", this::grouping));
        return new Expression.GroupingSet(words, in.followedBy(members, ")"), at);
    }

    private Query.NamedWindow namedWindow() {
        return new Query.NamedWindow(in.followedBy(in.name(), "as"), expressions.operands.calls.window());
    }

    private Span sample() {
        int start = in.index();
        if (in.accept("using", "sample")) {
            while (!in.atEnd() && !in.at(")") && !in.atWord(CONTINUATIONS)) {
                in.skip();
            }
        }
        return new Span(start, in.index());
    }

    List<Query.Sort> orderBy() {
        return in.accept("order", "by") ? in.separated(",", this::sort) : List.of();
    }

    private Query.Sort sort() {
        Expression key = in.at("all") ? new Expression.All(in.next().start()) : expressions.expression();
        boolean ascending = in.accept("asc") || in.accept("using", "<");
        boolean descending = !ascending && (in.accept("desc") || in.accept("using", ">"));
        Direction.Nulls nulls = in.accept("nulls", "first")
                ? Direction.Nulls.FIRST
                : in.accept("nulls", "last") ? Direction.Nulls.LAST : Direction.Nulls.DEFAULT;
        return new Query.Sort(key, new Direction(descending, nulls));
    }

    private Query.Limit limit() {
        Expression count = null;
        Expression offset = null;
        boolean withTies = false;
        boolean limited = false;
        while (true) {
            if (offset == null && in.accept("offset")) {
                offset = expressions.expression();
                in.acceptWord(Set.of("row", "rows"));
            } else if (!limited && in.accept("limit")) {
                limited = true;
                count = in.accept("all") ? null : expressions.expression();
            } else if (!limited && (in.accept("fetch", "first") || in.accept("fetch", "next"))) {
                limited = true;
                Expression one = new Expression.Literal(
                        Expression.LiteralKind.NUMBER, "1", in.peek().start());
                count = in.at("row") || in.at("rows") ? one : expressions.expression();
                in.acceptWord(Set.of("row", "rows"));
                withTies = in.accept("with", "ties");
                if (!withTies) {
                    in.expect("only");
                }
            } else {
                return new Query.Limit(count, offset, withTies);
            }
        }
    }

    private List<Locking> locking() {
        List<Locking> clauses = new ArrayList<>();
        while (!in.accept("for", "read", "only") && in.accept("for")) {
            Locking.Strength strength = strength();
            List<Expression.Name> tables = in.accept("of") ? in.separated(",", this::lockedTable) : List.of();
            Locking.Waiting waiting = in.accept("nowait")
                    ? Locking.Waiting.NOWAIT
                    : in.accept("skip", "locked") ? Locking.Waiting.SKIP_LOCKED : Locking.Waiting.WAIT;
            clauses.add(new Locking(strength, tables, waiting));
        }
        return clauses;
    }

    private Locking.Strength strength() {
        if (in.accept("no", "key", "update")) {
            return Locking.Strength.NO_KEY_UPDATE;
        }
        if (in.accept("key", "share")) {
            return Locking.Strength.KEY_SHARE;
        }
        if (in.accept("update")) {
            return Locking.Strength.UPDATE;
        }
        in.expect("share");
        return Locking.Strength.SHARE;
    }

    private Expression.Name lockedTable() {
        int at = in.peek().start();
        return new Expression.Name(in.qualifiedName(), at);
    }
}
