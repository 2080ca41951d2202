package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.From.Alias;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Reads FROM clauses. */
record FromParser(TokenCursor in, ExpressionParser expressions, QueryParser queries) {
    private static final Set<String> JOIN_WORDS =
            Set.of("natural", "cross", "inner", "left", "right", "full", "outer", "asof", "positional", "semi", "anti");
    private static final Set<String> AFTER_ALIAS = Set.of("where", "on", "group", "order", "limit", "join");

    List<From> list() {
        return expressions.commaList(this::item);
    }

    From item() {
        expressions.descend();
        From left = pivoted();
        while (atJoin()) {
            left = join(left);
        }
        expressions.ascend(1);
        return left;
    }

    /** DuckDB's join words are ordinary names to PostgreSQL, so they count only if JOIN follows. */
    private boolean atJoin() {
        int ahead = 0;
        while (in.peek(ahead).isWord(JOIN_WORDS)) {
            ahead++;
        }
        return in.peek(ahead).is("join");
    }

    /** QUALIFY is an ordinary name too, unless an expression follows. */
    boolean atQualify() {
        Token next = in.peek(1);
        return in.at("qualify")
                && (next.is("(") || (next.isName() && !AFTER_ALIAS.contains(next.value()) && !next.is("from")));
    }

    private From join(From left) {
        int at = in.peek().start();
        boolean natural = in.accept("natural");
        StringJoiner words = new StringJoiner(" ");
        while (!in.accept("join")) {
            String word = in.next().value();
            if (!word.equals("inner") && !word.equals("outer")) {
                words.add(word.toUpperCase(Locale.ROOT));
            }
        }
        String kind = words.toString();
        if (natural || kind.equals("CROSS") || kind.equals("POSITIONAL")) {
            return new From.Join(left, kind, natural, pivoted(), null, List.of(), at);
        }
        From right = item();
        if (in.accept("using")) {
            return new From.Join(left, kind, false, right, null, in.nameList(), at);
        }
        in.expect("on");
        return new From.Join(left, kind, false, right, expressions.expression(), List.of(), at);
    }

    private From pivoted() {
        From source = in.peek().isName() && in.peek(1).is(":") ? prefixed() : source();
        int levels = 0;
        for (; atPivot(); levels++) {
            expressions.descend();
            source = new From.Derived(Query.of(new PivotParser(in, queries).after(source)), false, alias());
        }
        expressions.ascend(levels);
        return source;
    }

    /** DuckDB's "alias: item". */
    private From prefixed() {
        Alias alias = new Alias(in.name(), List.of(), List.of());
        in.next();
        return switch (source()) {
            case From.Table table -> new From.Table(table.name(), alias, table.version(), table.sample(), table.at());
            case From.Derived derived -> new From.Derived(derived.query(), derived.lateral(), alias);
            case From.Functions calls -> new From.Functions(calls.calls(), calls.ordinality(), alias, calls.span());
            case From other -> new From.Named(other, alias);
        };
    }

    private boolean atPivot() {
        return (in.at("unpivot") && in.peek(2).is("nulls")) || in.at("unpivot", "(") || in.at("pivot", "(");
    }

    private From source() {
        boolean lateral = in.accept("lateral");
        int start = in.index();
        if (queries.atQueryInParentheses()) {
            return new From.Derived(queries.inParentheses(), lateral, alias());
        }
        if (in.accept("(")) {
            From join = in.followedBy(item(), ")");
            Alias alias = alias();
            return alias.name().isEmpty() ? join : new From.Named(join, alias);
        }
        if (in.peek().kind() == Token.Kind.STRING) {
            in.next();
            return new From.File(new Span(start, in.index()), alias());
        }
        if (in.accept("values") && in.at("(")) {
            return new From.Derived(Query.of(new Query.Values(in.separated(",", expressions::row))), false, alias());
        }
        in.moveTo(start);
        if (in.accept("rows", "from", "(")) {
            return functions(expressions.listUntil(")"), start);
        }
        int afterName = 1;
        while (in.peek(afterName).is(".")) {
            afterName += 2;
        }
        boolean keyword =
                in.peek().kind() == Token.Kind.WORD && in.peek().value().matches("current_\\w+|session_user|user");
        boolean called = in.peek(afterName).is("(") && !in.at("only");
        return called || (keyword && !Keywords.namesColumn(in.peek()))
                ? functions(List.of(expressions.operands.operand()), start)
                : table();
    }

    private From functions(List<Expression> calls, int start) {
        boolean ordinality = in.accept("with", "ordinality");
        Span span = new Span(start, in.index());
        return new From.Functions(calls, ordinality, typedAlias(), span);
    }

    /** No table inherits from another, so ONLY and the star change nothing. */
    From.Table table() {
        boolean enclosed = in.accept("only") && in.accept("(");
        int at = in.peek().start();
        List<String> name = name();
        if (enclosed) {
            in.expect(")");
        }
        in.accept("*");
        Expression.Opaque version = version();
        Alias alias = alias();
        return new From.Table(name, alias, version == null ? version() : version, sample(), at);
    }

    /** DuckDB also has TABLESAMPLE 10%, with or without a method after it. */
    private Span sample() {
        int start = in.index();
        if (in.accept("tablesample")) {
            if (in.next().kind() == Token.Kind.NUMBER) {
                boolean _ = in.accept("%") || in.acceptWord(Set.of("percent", "rows"));
            } else if (!in.at("(")) {
                throw in.syntaxError();
            }
            in.skipParentheses();
            if (in.accept("repeatable")) {
                in.skip();
            }
        }
        return new Span(start, in.index());
    }

    /** The table that a statement writes. Its alias has no columns, and INSERT's needs AS. */
    From.Table target(boolean bareAlias) {
        in.accept("only");
        int at = in.peek().start();
        List<String> name = name();
        in.accept("*");
        boolean aliased = in.accept("as") || (bareAlias && Keywords.namesColumn(in.peek()) && !in.at("set"));
        return new From.Table(
                name, aliased ? new Alias(in.name(), List.of(), List.of()) : Alias.NONE, null, Span.NONE, at);
    }

    private List<String> name() {
        Keywords.requireColumnName(in);
        return in.qualifiedName();
    }

    private Expression.@Nullable Opaque version() {
        if (!in.at("at", "(") || !in.peek(3).is("=>")) {
            return null;
        }
        int start = in.index();
        int at = in.peek().start();
        in.moveTo(start + 4);
        Expression.Part point = in.followedBy(expressions.part(), ")");
        return new Expression.Opaque(new Span(start, in.index()), List.of(point), at);
    }

    /** Only a function's alias may give types. */
    private Alias alias() {
        Alias alias = typedAlias();
        if (!alias.types().isEmpty()) {
            in.moveTo(alias.types().getFirst().span().from());
            throw in.syntaxError();
        }
        return alias;
    }

    private Alias typedAlias() {
        boolean explicit = in.accept("as");
        if (!explicit && (!Keywords.namesColumn(in.peek()) || atJoin() || atQualify() || atPivot())) {
            return Alias.NONE;
        }
        String name = explicit && in.at("(") ? "" : in.name();
        List<String> columns = new ArrayList<>();
        List<TypeName> types = new ArrayList<>();
        if (in.accept("(")) {
            do {
                columns.add(in.name());
                if (!in.at(",") && !in.at(")")) {
                    types.add(TypeParser.parse(in));
                }
            } while (in.accept(","));
            in.expect(")");
        }
        return new Alias(name, columns, types);
    }
}
