package io.lakegate.worker.sql.translate;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.rules.Aggregation;
import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Expression.Window;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Map;

/** OVER clauses. A named window is written out wherever it is used. */
record Windows(Context context, Expressions expressions, Map<String, Window> named) {
    /** The window with what it takes from the one that it names. */
    static Window extended(Window window, Map<String, Window> named) {
        if (window.base().isEmpty()) {
            return window;
        }
        Window base = named.get(window.base());
        if (base == null) {
            throw new SqlException(SqlState.UNDEFINED_OBJECT, "window \"%s\" does not exist".formatted(window.base()));
        }
        boolean adds = !window.order().isEmpty() || window.frame() != null;
        if (!window.partition().isEmpty()
                || (!window.order().isEmpty() && !base.order().isEmpty())
                || (adds && base.frame() != null)) {
            throw new SqlException(
                    SqlState.WINDOWING_ERROR, "cannot override the clauses of window \"%s\"".formatted(window.base()));
        }
        return new Window(
                "",
                base.partition(),
                window.order().isEmpty() ? base.order() : window.order(),
                window.frame() == null ? base.frame() : window.frame());
    }

    Sql over(Window written) {
        Window window = extended(written, named);
        List<Value> partition = expressions.values(window.partition()).stream()
                .map(context.typing()::settled)
                .toList();
        Expression.Frame frame = window.frame();
        // An offset in RANGE is added to the value itself, not to its sort key.
        boolean byOffset = frame != null
                && frame.unit().equalsIgnoreCase("range")
                && (frame.start().offset() != null || frame.end().offset() != null);
        List<Aggregation.Key> order = byOffset
                ? expressions.calls().valueKeys(window.order())
                : expressions.calls().keys(window.order());
        Sql extent = frame == null
                ? Sql.empty()
                : Sql.of(
                        " $1 BETWEEN $2 AND $3$4",
                        frame.unit(),
                        bound(frame, frame.start(), order),
                        bound(frame, frame.end(), order),
                        context.clause(frame.exclusion()));
        return Sql.of(
                " OVER ($1$2$3)",
                Sql.clause("PARTITION BY", partition),
                Sql.clause("ORDER BY", order.stream().map(Aggregation.Key::sql).toList()),
                extent);
    }

    private Sql bound(Expression.Frame frame, Expression.Bound bound, List<Aggregation.Key> order) {
        Expression offset = bound.offset();
        if (offset == null) {
            return Sql.raw(bound.words());
        }
        if (!frame.unit().equals("range") || order.isEmpty()) {
            return Sql.of("$1 $2", expressions.as(SqlType.INT8, offset, "ROWS"), bound.words());
        }
        Value distance = expressions.value(offset);
        SqlType key = order.getFirst().value().type();
        boolean number = key.isInteger() || Conversions.allows(key.name(), "float8", Conversions.Context.IMPLICIT);
        Value typed = distance.type().isUntyped()
                ? context.typing()
                        .convert(distance, number ? key : SqlType.of(BaseType.INTERVAL), Conversions.Context.IMPLICIT)
                : distance;
        return Sql.of("$1 $2", typed, bound.words());
    }
}
