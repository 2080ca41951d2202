package io.lakegate.worker.sql.translate;

import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Parser;
import io.lakegate.worker.sql.syntax.Span;
import io.lakegate.worker.sql.syntax.TypeName;
import io.lakegate.worker.sql.syntax.TypeParser;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The columns of CREATE TABLE and ALTER TABLE: their names, types and defaults. The rest is copied. */
final class Definitions {
    private static final Set<String> CONSTRAINTS =
            Set.of("constraint", "primary", "unique", "check", "foreign", "exclude", "like");

    private final Context context;
    private final TokenCursor in;
    private final List<Sql> parts = new ArrayList<>();
    private int copied;

    private Definitions(Context context) {
        this.context = context;
        in = new TokenCursor(context.source());
    }

    static Optional<Sql> translate(Context context) {
        return new Definitions(context).statement();
    }

    private Optional<Sql> statement() {
        boolean create = in.at("create");
        if (!in.acceptWord(Set.of("create", "alter")) || !in.skipTo(Set.of("table"))) {
            return Optional.empty();
        }
        in.next();
        boolean _ = in.accept("if", "not", "exists") || in.accept("if", "exists");
        in.qualifiedName();
        if (create && in.accept("(") && !in.at(")")) {
            do {
                element();
            } while (in.accept(","));
        } else if (!create && in.accept("add")) {
            in.accept("column");
            in.accept("if", "not", "exists");
            element();
        }
        replace(context.source().tokens().size() - 1, context.source().tokens().size() - 1, Sql.empty());
        return Optional.of(Sql.join(" ", parts));
    }

    private void element() {
        SqlType.Field column = in.atWord(CONSTRAINTS) || in.at(")") ? null : column();
        while (!in.atEnd() && !in.at(",") && !in.at(")")) {
            if (column != null && !in.previous().is("by") && in.accept("default")) {
                int from = in.index();
                Expression written = new Parser(in).restrictedExpression();
                Value value = new Expressions(context, new Scope(null)).value(written);
                replace(
                        from,
                        in.index(),
                        context.at(written.at(), () -> context.typing().assign(value, column))
                                .sql());
            } else {
                in.skip();
            }
        }
    }

    private SqlType.Field column() {
        int from = in.index();
        String name = in.name();
        TypeName written = TypeParser.parse(in);
        Optional<SqlType> type = context.at(written.at(), () -> TypeNames.resolve(written));
        Sql held = type.map(known -> Sql.raw(known.engineName())).orElseGet(() -> context.copy(written.span()));
        replace(from, in.index(), Sql.of("$1 $2", Sql.name(name), held));
        return new SqlType.Field(name, type.orElse(SqlType.OPAQUE));
    }

    private void replace(int from, int to, Sql replacement) {
        parts.add(context.copy(new Span(copied, from)));
        parts.add(replacement);
        copied = to;
    }
}
