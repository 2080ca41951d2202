package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.lex.Token;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Reads DuckDB's PIVOT and UNPIVOT, as statements and after an item of FROM. */
record PivotParser(TokenCursor in, QueryParser queries) {
    static final Set<String> STARTS = Set.of("pivot", "pivot_wider", "unpivot", "pivot_longer");

    Query.Body statement() {
        Token verb = in.next();
        From source = queries.from.item();
        if (verb.is("pivot") || verb.is("pivot_wider")) {
            List<Query.Axis> axes = in.accept("on") ? list(this::axis) : List.of();
            List<Query.Item> aggregates = in.accept("using") ? aggregates(axes.isEmpty()) : List.of();
            return new Query.Pivot(source, axes, aggregates, groupBy(), verb.start());
        }
        in.expect("on");
        List<Query.Item> on = list(queries::item);
        if (!in.accept("into", "name")) {
            return new Query.Unpivot(source, on, "name", List.of("value"), false, verb.start());
        }
        String name = DuckDbOperandParser.nameOrString(in);
        in.expectEither("values", "value");
        return new Query.Unpivot(source, on, name, names(), false, verb.start());
    }

    Query.Body after(From source) {
        Token verb = in.next();
        boolean keepsNulls = !in.accept("exclude", "nulls") && in.accept("include", "nulls");
        in.expect("(");
        if (verb.is("pivot")) {
            List<Query.Item> aggregates = in.followedBy(aggregates(false), "for");
            List<Query.Axis> axes = new ArrayList<>();
            do {
                axes.add(axis());
            } while (!in.at(")") && !in.at("group"));
            return new Query.Pivot(source, axes, aggregates, in.followedBy(groupBy(), ")"), verb.start());
        }
        List<String> values = in.followedBy(names(), "for");
        String name = in.followedBy(DuckDbOperandParser.nameOrString(in), "in");
        List<Query.Item> on = in.followedBy(queries.expressions.enclosedList(queries::item), ")");
        return new Query.Unpivot(source, on, name, values, keepsNulls, verb.start());
    }

    private Query.Axis axis() {
        Expression key = queries.expressions.beforeIn();
        List<Expression> keys = key instanceof Expression.Row row ? row.fields() : List.of(key);
        if (!in.accept("in")) {
            return new Query.Axis(keys, List.of(), null);
        }
        return queries.atQueryInParentheses()
                ? new Query.Axis(keys, List.of(), queries.inParentheses())
                : new Query.Axis(keys, queries.expressions.enclosedList(queries::item), null);
    }

    /** Where their columns must be told apart, DuckDB names the aggregates by their text. */
    private List<Query.Item> aggregates(boolean needNames) {
        int start = in.index();
        return list(() -> {
            int from = in.index();
            Query.Item item = queries.item();
            boolean only = from == start && !in.at(",") && !needNames;
            return only || item.alias() != null ? item : new Query.Item(item.value(), textFrom(from));
        });
    }

    private String textFrom(int from) {
        StringBuilder text = new StringBuilder();
        for (Token token : in.source().tokens().subList(from, in.index())) {
            text.append(token.value()).append(token.is(",") || token.is("distinct") ? " " : "");
        }
        return text.toString().replace("count(*)", "count_star()");
    }

    private List<Expression> groupBy() {
        if (!in.accept("group", "by")) {
            return List.of();
        }
        List<Expression> keys = list(queries.expressions.operands::operand);
        return keys.size() == 1 && keys.getFirst() instanceof Expression.Row row ? row.fields() : keys;
    }

    private List<String> names() {
        return in.at("(") ? in.nameList() : list(() -> DuckDbOperandParser.nameOrString(in));
    }

    private <T> List<T> list(Supplier<T> item) {
        return queries.expressions.commaList(item);
    }
}
