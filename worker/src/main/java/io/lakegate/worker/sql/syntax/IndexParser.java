package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.ConstraintSyntax.IndexClauses;
import io.lakegate.worker.sql.syntax.ConstraintSyntax.Written;
import io.lakegate.worker.sql.syntax.Definition.Name;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads statements about indexes. An index is never built, so CONCURRENTLY has nothing to change. */
final class IndexParser {
    private static final Set<String> AFTER_CLASS = Set.of("asc", "desc");

    private final TokenCursor in;
    private final ConstraintParser constraints;

    IndexParser(TokenCursor in) {
        this.in = in;
        constraints = new ConstraintParser(in);
    }

    /** Empty, with nothing read, for any other statement. */
    Optional<IndexStatement> statement() {
        if (in.accept("create", "index") || in.accept("create", "unique", "index")) {
            return Optional.of(create(in.source().tokens().get(in.index() - 2).is("unique")));
        }
        if (in.accept("drop", "index")) {
            in.accept("concurrently");
            boolean ifExists = in.accept("if", "exists");
            return Optional.of(
                    new IndexStatement.Drop(in.separated(",", constraints::name), ifExists, constraints.cascade()));
        }
        if (in.accept("alter", "index")) {
            return Optional.of(alter());
        }
        if (in.accept("comment", "on", "index")) {
            return Optional.of(new IndexStatement.Comment(constraints.name(), comment()));
        }
        if (in.accept("comment", "on", "constraint")) {
            String name = in.name();
            in.expect("on");
            return Optional.of(new IndexStatement.ConstraintComment(constraints.name(), name, comment()));
        }
        return Optional.empty();
    }

    private IndexStatement create(boolean unique) {
        in.accept("concurrently");
        boolean ifNotExists = in.accept("if", "not", "exists");
        String name = in.at("on") && !ifNotExists ? null : in.name();
        in.expect("on");
        in.accept("only");
        Name table = constraints.name();
        String method = in.accept("using") ? in.name() : "btree";
        in.expect("(");
        List<IndexStatement.Element> elements = in.separated(",", this::element);
        in.expect(")");
        IndexClauses clauses =
                new IndexClauses(constraints.included(), constraints.nullsNotDistinct(), constraints.options("with"));
        constraints.tablespace();
        Written predicate = in.accept("where") ? constraints.written() : null;
        return new IndexStatement.Create(name, unique, ifNotExists, table, method, elements, clauses, predicate);
    }

    private IndexStatement.Element element() {
        Written written = operand();
        String collation = in.accept("collate") ? in.qualifiedName().getLast() : null;
        if (written.value() instanceof Expression.Collate outer && outer.operand() instanceof Expression.Name) {
            written = new Written(outer.operand(), written.span());
            collation = collation == null ? outer.collation() : collation;
        }
        boolean hasClass = in.peek().isName() && !in.atWord(AFTER_CLASS) && !in.at("nulls");
        String operatorClass = hasClass ? in.qualifiedName().getLast() : null;
        if (hasClass && in.at("(")) {
            throw constraints.unsupported("options of an operator class are not supported");
        }
        boolean descending = !in.accept("asc") && in.accept("desc");
        boolean nullsFirst = in.accept("nulls", "first") || (!in.accept("nulls", "last") && descending);
        return new IndexStatement.Element(written, collation, operatorClass, descending, nullsFirst);
    }

    /** A column, a call, or an expression in parentheses. */
    private Written operand() {
        int start = in.index();
        if (!in.at("(")) {
            in.qualifiedName();
        }
        if (in.at("(")) {
            in.skip();
        }
        TokenCursor inner = new TokenCursor(in.source().slice(start, in.index()));
        Expression value = new Parser(inner).expression();
        inner.expectEnd();
        return new Written(value, new Span(start, in.index()));
    }

    private IndexStatement alter() {
        boolean ifExists = in.accept("if", "exists");
        Name name = constraints.name();
        if (in.accept("rename", "to")) {
            return new IndexStatement.Rename(name, ifExists, in.name());
        }
        if (in.at("set", "(")) {
            return new IndexStatement.Options(name, ifExists, constraints.options("set"), List.of());
        }
        if (in.accept("reset")) {
            return new IndexStatement.Options(name, ifExists, List.of(), in.nameList());
        }
        throw constraints.unsupported("ALTER INDEX supports only RENAME TO, SET (...) and RESET (...)");
    }

    private @Nullable String comment() {
        in.expect("is");
        String text = in.accept("null") ? "" : in.expect(Token.Kind.STRING).value();
        return text.isEmpty() ? null : text;
    }
}
