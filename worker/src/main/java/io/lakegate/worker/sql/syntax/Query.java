package io.lakegate.worker.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query, with the clauses that follow its body. */
public record Query(With with, Body body, List<Sort> order, Limit limit, List<Locking> locking) implements Statement {
    public static Query of(Body body) {
        return new Query(With.NONE, body, List.of(), Limit.NONE, List.of());
    }

    /** Whether nothing follows its body. */
    public boolean endsWithBody() {
        return order.isEmpty() && limit.equals(Limit.NONE) && locking.isEmpty();
    }

    public boolean isOnlyBody() {
        return endsWithBody() && with.tables().isEmpty();
    }

    public record With(boolean recursive, List<CommonTable> tables) {
        public static final With NONE = new With(false, List.of());
    }

    /** The hint is MATERIALIZED or NOT MATERIALIZED. */
    public record CommonTable(String name, List<String> columns, Span hint, Statement body, int at) {}

    public record Sort(Expression key, Direction direction) {}

    public record Limit(
            @Nullable Expression count, @Nullable Expression offset, boolean withTies) {
        public static final Limit NONE = new Limit(null, null, false);
    }

    public sealed interface Body {}

    /** The table after INTO is there as written, with any TEMPORARY before it. QUALIFY and the sample are DuckDB's. */
    public record Select(
            boolean distinct,
            List<Expression> distinctOn,
            List<Item> items,
            Span into,
            List<From> from,
            @Nullable Expression where,
            List<Expression> groupBy,
            @Nullable Expression having,
            List<NamedWindow> windows,
            @Nullable Expression qualify,
            Span sample)
            implements Body {
        /** One with no other clauses. */
        public static Select of(
                List<Item> items, List<From> from, @Nullable Expression where, List<NamedWindow> windows) {
            return new Select(
                    false, List.of(), items, Span.NONE, from, where, List.of(), null, windows, null, Span.NONE);
        }

        /** Whether WHERE alone decides which rows of its FROM clause it gives, if it has no aggregate and no plain DISTINCT. */
        public boolean onlyFilters() {
            return distinctOn.isEmpty() && groupBy.isEmpty() && having == null && qualify == null && sample.isEmpty();
        }

        public Select withWhere(Expression test) {
            return new Select(distinct, distinctOn, items, into, from, test, groupBy, having, windows, qualify, sample);
        }
    }

    public record Item(Expression value, @Nullable String alias) {}

    public record NamedWindow(String name, Expression.Window window) {}

    public record Values(List<List<Expression>> rows) implements Body {}

    /** The operator is UNION, INTERSECT or EXCEPT. BY NAME is DuckDB's. */
    public record SetOperation(String operator, boolean all, boolean byName, Body left, Body right, int at)
            implements Body {}

    public record Nested(Query query) implements Body {}

    /** DuckDB's DESCRIBE, SUMMARIZE or SHOW. The words include the table's name, if there is no query. */
    public record Report(Span words, @Nullable Query subject) implements Body {}

    /** DuckDB's PIVOT. An aggregate's alias ends the names of its columns. */
    public record Pivot(From source, List<Axis> axes, List<Item> aggregates, List<Expression> groupBy, int at)
            implements Body {}

    /** The values that become columns are listed, or come from a query, or else are all that the keys have. */
    public record Axis(
            List<Expression> keys,
            List<Item> listed,
            @Nullable Query query) {}

    /** DuckDB's UNPIVOT. The name and the values are the new columns. */
    public record Unpivot(From source, List<Item> on, String name, List<String> values, boolean keepsNulls, int at)
            implements Body {}
}
