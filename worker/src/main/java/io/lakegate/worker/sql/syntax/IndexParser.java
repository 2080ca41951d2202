package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.ConstraintSyntax.IndexClauses;
import io.lakegate.worker.sql.syntax.Definition.Name;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads statements about indexes. An index is never built, so CONCURRENTLY has nothing to change. */
record IndexParser(TokenCursor in, ConstraintParser constraints) {

    /** Empty, with nothing read, for any other statement. */
    Optional<IndexStatement> statement() {
        if (in.accept("create", "index") || in.accept("create", "unique", "index")) {
            return Optional.of(create(in.source().tokens().get(in.index() - 2).is("unique")));
        }
        if (in.accept("drop", "index")) {
            in.accept("concurrently");
            boolean ifExists = in.accept("if", "exists");
            return Optional.of(new IndexStatement.Drop(
                    in.separated(",", () -> Name.read(in)), ifExists, DefinitionParser.cascade(in)));
        }
        if (in.accept("alter", "index")) {
            return Optional.of(alter());
        }
        if (in.accept("comment", "on", "index")) {
            return Optional.of(new IndexStatement.Comment(Name.read(in), DefinitionParser.commentText(in)));
        }
        if (in.accept("comment", "on", "constraint")) {
            String name = in.followedBy(in.name(), "on");
            return Optional.of(
                    new IndexStatement.ConstraintComment(Name.read(in), name, DefinitionParser.commentText(in)));
        }
        return Optional.empty();
    }

    private IndexStatement create(boolean unique) {
        in.accept("concurrently");
        boolean ifNotExists = in.accept("if", "not", "exists");
        String name = in.at("on") && !ifNotExists ? null : in.name();
        in.expect("on");
        in.accept("only");
        Name table = Name.read(in);
        String method = in.accept("using") ? in.name() : "btree";
        List<IndexStatement.Element> elements = in.enclosed(this::element);
        IndexClauses clauses =
                new IndexClauses(constraints.included(), constraints.nullsNotDistinct(), constraints.options("with"));
        constraints.tablespace();
        Expression.Part predicate = in.accept("where") ? new Parser(in).part() : null;
        return new IndexStatement.Create(name, unique, ifNotExists, table, method, elements, clauses, predicate);
    }

    private IndexStatement.Element element() {
        Expression.Part parsed = operand();
        String collation = in.accept("collate") ? in.qualifiedName().getLast() : null;
        if (parsed.value() instanceof Expression.Collate outer && outer.operand() instanceof Expression.Name) {
            parsed = new Expression.Part(outer.operand(), parsed.span());
            collation = collation == null ? outer.collation() : collation;
        }
        boolean hasClass = in.peek().isName() && !in.atWord(Set.of("asc", "desc", "nulls"));
        String operatorClass = hasClass ? in.qualifiedName().getLast() : null;
        if (hasClass && in.at("(")) {
            throw constraints.refusal("options of an operator class are not supported");
        }
        boolean descending = !in.accept("asc") && in.accept("desc");
        boolean nullsFirst = in.accept("nulls", "first") || (!in.accept("nulls", "last") && descending);
        return new IndexStatement.Element(parsed, collation, operatorClass, descending, nullsFirst);
    }

    /** A column, a call, or an expression in parentheses. */
    private Expression.Part operand() {
        int start = in.index();
        if (!in.at("(")) {
            in.qualifiedName();
        }
        in.skipParentheses();
        return new Expression.Part(
                Parser.expression(in.source().slice(start, in.index())), new Span(start, in.index()));
    }

    private IndexStatement alter() {
        boolean ifExists = in.accept("if", "exists");
        Name name = Name.read(in);
        if (in.accept("rename", "to")) {
            return new IndexStatement.Rename(name, ifExists, in.name());
        }
        if (in.at("set", "(")) {
            return new IndexStatement.Options(name, ifExists, constraints.options("set"), List.of());
        }
        if (in.accept("reset")) {
            return new IndexStatement.Options(name, ifExists, List.of(), in.nameList());
        }
        throw constraints.refusal("ALTER INDEX supports only RENAME TO, SET (...) and RESET (...)");
    }
}
