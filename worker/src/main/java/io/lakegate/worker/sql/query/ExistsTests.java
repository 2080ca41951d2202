package io.lakegate.worker.sql.query;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Query;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * EXISTS. A worker runs without DuckDB's deliminator, so {@code EXISTS (SELECT ... WHERE b.g = a.g AND b.id <> a.id)} would
 * pair each row with all the others of its group. It is written as {@code a.id <> ANY (SELECT b.id ... WHERE b.g = a.g)},
 * which is run once for a group, and stops at the first row that differs.
 */
final class ExistsTests {
    /** A test that compares a column of the subquery with one from outside. */
    private record Link(Expression test, Expression.Name own, Expression.Name outer) {}

    private ExistsTests() {}

    static Value of(Context context, Expressions expressions, Query query) {
        if (!query.isOnlyBody() || !(query.body() instanceof Query.Select select) || !onlyFilters(select)) {
            return plain(context, expressions.subquery(query));
        }
        Selects selects = new Selects(context, new Scope(expressions.scope()));
        Sql from = selects.from(select);
        Scope scope = selects.scope();
        List<Expression> tests = conjuncts(select.where()).toList();
        Link link = links(tests, "<>", scope)
                .filter(found -> isScalar(context, scope, found.own()) && isScalar(context, scope, found.outer()))
                .findFirst()
                .orElse(null);
        if (link == null || links(tests, "=", scope).findAny().isEmpty()) {
            return plain(context, forEachRow(selects.finish(select, from, query), expressions));
        }
        // The outputs are dropped, but their names must exist and be permitted.
        new SelectList(context, new Expressions(context, scope), select.items()).outputs();
        Query.Select others = narrowed(select, tests, link);
        QueryRows rows = forEachRow(selects.finish(others, from, query), expressions);
        int at = link.test().at();
        Expression.Quantified differs =
                new Expression.Quantified("<>", false, link.outer(), new Expression.Subquery(Query.of(others), at), at);
        Value any =
                context.at(at, () -> new Predicates(context, context.typing(), expressions).overQuery(differs, rows));
        return Value.test("coalesce($1, false)", any);
    }

    private static Value plain(Context context, QueryRows rows) {
        return Value.test("EXISTS ($1)", rows.sql(context.typing()));
    }

    private static QueryRows forEachRow(QueryRows rows, Expressions expressions) {
        return rows.around(sql -> Correlations.forEachRow(sql, expressions.scope()));
    }

    private static boolean onlyFilters(Query.Select select) {
        return select.onlyFilters()
                && select.into().isEmpty()
                && select.items().stream().allMatch(item -> switch (item.value()) {
                    case Expression.Literal _, Expression.Name _ -> true;
                    case Expression.Star star -> star.modifiers().isEmpty();
                    default -> false;
                });
    }

    private static Stream<Expression> conjuncts(@Nullable Expression test) {
        return test instanceof Expression.Junction all && all.word().equals("AND") && !all.isBetween()
                ? all.operands().stream().flatMap(ExistsTests::conjuncts)
                : Stream.ofNullable(test);
    }

    private static Stream<Link> links(List<Expression> tests, String symbol, Scope scope) {
        return tests.stream().filter(_ -> scope.knowsAllColumns()).flatMap(test -> link(test, symbol, scope).stream());
    }

    private static Optional<Link> link(Expression test, String symbol, Scope scope) {
        if (test instanceof Expression.Operator(String parsed, List<Expression> sides, int _)
                && parsed.equals(symbol)
                && sides.getFirst() instanceof Expression.Name left
                && sides.getLast() instanceof Expression.Name right
                && Names.isColumn(scope, left.parts())
                && Names.isColumn(scope, right.parts())
                && scope.isOuter(left.parts()) != scope.isOuter(right.parts())) {
            return Optional.of(scope.isOuter(left.parts()) ? new Link(test, right, left) : new Link(test, left, right));
        }
        return Optional.empty();
    }

    private static boolean isScalar(Context context, Scope scope, Expression.Name column) {
        SqlType type = context.at(column.at(), () -> Names.resolve(scope, column.parts()))
                .type();
        return !type.isOpaque() && !type.isArray() && !type.is(BaseType.RECORD);
    }

    /** It gives the link's own column, and has the other tests. */
    private static Query.Select narrowed(Query.Select select, List<Expression> tests, Link link) {
        List<Expression> rest =
                tests.stream().filter(test -> !test.equals(link.test())).toList();
        Expression where = rest.size() == 1
                ? rest.getFirst()
                : new Expression.Junction("AND", rest, link.test().at());
        return Query.Select.of(List.of(new Query.Item(link.own(), null)), select.from(), where, select.windows());
    }
}
