package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Formula;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Parsing;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A view's columns have DuckDB's own types, so there a quotient is rounded to a decimal. A statement gets all its
 * digits by reading the view's query in the place of the view.
 */
final class ExactViews {
    private ExactViews() {}

    /** Empty if the view as DuckDB has it gives the same, or if its query might not mean here what it once did. */
    static Optional<Environment.Relation> of(Typing typing, Relation view, Environment.Relation stored) {
        boolean mayBeStale = view.origin() == Relation.Origin.TEMPORARY
                && isOwnView(view)
                && readsPlainNumeric(typing.environment(), view, new HashSet<>());
        if (typing.mayBeStored() || !(mayBeStale || mayRound(typing.environment(), view, new HashSet<>()))) {
            return Optional.empty();
        }
        int localTimes = typing.localTimes().count();
        try {
            return rows(typing, view, stored)
                    .filter(_ -> typing.localTimes().count() == localTimes)
                    .map(rows -> inPlaceOf(stored, rows, mayBeStale))
                    .filter(query -> mayBeStale
                            || query.sql()
                                    .text()
                                    .contains(Sql.literal(Formula.FUNCTION).text()));
        } catch (SqlException e) {
            typing.environment().checkInterrupt();
            return Optional.empty();
        }
    }

    /** The view's query, whatever it computes. Empty if only DuckDB can read it. */
    static Optional<Environment.Relation> whole(Typing typing, Relation view, Environment.Relation stored) {
        try {
            return (isOwnView(view) ? rows(typing, view, stored) : Optional.<QueryRows>empty())
                    .map(rows -> inPlaceOf(stored, rows, view.origin() == Relation.Origin.TEMPORARY));
        } catch (SqlException e) {
            throw e.without(SqlException.Field.POSITION);
        }
    }

    private static Optional<QueryRows> rows(Typing typing, Relation view, Environment.Relation stored) {
        Source source = Lexer.statement(view.viewSql().orElseThrow());
        Context context = ViewDependencies.contextOf(view, source, typing);
        return Parsing.storedQuery(source)
                .map(query -> Queries.translate(context, query, null).settled(typing))
                .filter(rows -> !rows.isOpen()
                        && rows.outputs().size() == stored.columns().size());
    }

    /** @param mayBeStale whether another session may have moved a column's point without the view following */
    private static Environment.Relation inPlaceOf(Environment.Relation stored, QueryRows rows, boolean mayBeStale) {
        List<SqlType.Field> fields = new ArrayList<>();
        List<Value> values = new ArrayList<>();
        for (SqlType.Field column : stored.columns()) {
            Value value = rows.values().get(fields.size());
            if (value.type().isPacked() || (mayBeStale && value.type().isPlainNumeric())) {
                values.add(value.type().isPacked() ? value : value.stored());
                fields.add(new SqlType.Field(column.name(), value.type(), column.origin()));
            } else {
                values.add(column.type().isOpaque() ? value.unpacked() : value.castTo(column.type()));
                fields.add(column);
            }
        }
        // As plain text, since its positions are not in the client's statement.
        Sql sql = Sql.of(
                        "(FROM ($1)$2)",
                        rows.sql(values),
                        RangeVariable.of("_view", fields).alias())
                .detached();
        return new Environment.Relation(sql, fields, stored.hidden(), stored.foreign());
    }

    /** Whether it is a view of Lakegate's that has a numeric of no fixed scale, or reads one. */
    private static boolean mayRound(Environment environment, Relation view, Set<Long> seen) {
        return isOwnView(view)
                && seen.add(view.oid())
                && (view.columns().stream().anyMatch(column -> column.type().scaleVaries())
                        || environment.dependencies(view).stream().anyMatch(read -> mayRound(environment, read, seen)));
    }

    private static boolean readsPlainNumeric(Environment environment, Relation view, Set<Long> seen) {
        return seen.add(view.oid())
                && environment.dependencies(view).stream()
                        .anyMatch(read -> isOwnView(read)
                                ? readsPlainNumeric(environment, read, seen)
                                : read.origin() == Relation.Origin.LAKE
                                        && read.columns().stream()
                                                .anyMatch(
                                                        column -> column.type().isPlainNumeric()));
    }

    private static boolean isOwnView(Relation view) {
        return view.kind() == Relation.Kind.VIEW
                && view.origin() != Relation.Origin.SYSTEM
                && view.declared().query() != null;
    }
}
