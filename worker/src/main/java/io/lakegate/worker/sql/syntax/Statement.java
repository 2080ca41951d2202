package io.lakegate.worker.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that has expressions in it. */
public sealed interface Statement permits Query, Statement.Insert, Statement.Update, Statement.Delete, Statement.Merge {

    /** Without a source it is DEFAULT VALUES. BY NAME is DuckDB's. */
    record Insert(
            Query.With with,
            From.Table target,
            List<Expression.Name> columns,
            boolean byName,
            Overriding overriding,
            @Nullable Query source,
            @Nullable Conflict conflict,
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

    /** Several columns take the fields of a row or subquery. Only a single one may have subscripts. */
    record Assignment(List<Expression.Name> columns, List<Expression> subscripts, Expression value) {}

    enum Overriding {
        NOTHING,
        SYSTEM_VALUE,
        USER_VALUE
    }

    /** ON CONFLICT. It names a constraint, or a key's parts, or neither. Without assignments it is DO NOTHING. */
    record Conflict(
            @Nullable String constraint,
            List<Expression> parts,
            @Nullable Expression predicate,
            List<Assignment> assignments,
            @Nullable Expression where,
            int at) {}

    /** Which sides of MERGE's join a row has. */
    enum Match {
        BOTH,
        NO_TARGET,
        NO_SOURCE
    }

    record MergeWhen(Match match, @Nullable Expression condition, MergeAction action) {}

    sealed interface MergeAction {
        record Change(List<Assignment> assignments) implements MergeAction {}

        /** Without values it is DEFAULT VALUES. */
        record Add(List<Expression.Name> columns, Overriding overriding, List<Expression> values)
                implements MergeAction {}

        record Remove() implements MergeAction {}

        record Nothing() implements MergeAction {}
    }
}
