package io.lakegate.worker.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that has expressions in it. */
public sealed interface Statement permits Query, Statement.Insert, Statement.Update, Statement.Delete, Statement.Merge {

    /** Without a source it is DEFAULT VALUES. The conflict clause is kept as written. */
    record Insert(
            Query.With with,
            From.Table target,
            List<Expression.Name> columns,
            @Nullable Query source,
            Span conflict,
            List<Query.Item> returning)
            implements Statement {}

    record Update(
            Query.With with,
            From.Table target,
            List<Assignment> assignments,
            List<From> from,
            @Nullable Expression where,
            List<Query.Item> returning)
            implements Statement {}

    record Delete(
            Query.With with,
            From.Table target,
            List<From> using,
            @Nullable Expression where,
            List<Query.Item> returning)
            implements Statement {}

    record Merge(Query.With with, From.Table target, From source, Expression on, List<MergeWhen> actions)
            implements Statement {}

    /** Several columns take the fields of a row or subquery. */
    record Assignment(List<Expression.Name> columns, Expression value) {}

    /** The match has the words between WHEN and any AND. */
    record MergeWhen(Span match, @Nullable Expression condition, MergeAction action) {}

    sealed interface MergeAction {
        record Change(List<Assignment> assignments) implements MergeAction {}

        record Add(List<Expression.Name> columns, List<Expression> values) implements MergeAction {}

        /** DELETE, DO NOTHING or INSERT DEFAULT VALUES. */
        record Plain(Span words) implements MergeAction {}
    }
}
