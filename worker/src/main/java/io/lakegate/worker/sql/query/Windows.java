package io.lakegate.worker.sql.query;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.remedy.Barriers;
import io.lakegate.worker.sql.rules.Aggregation;
import io.lakegate.worker.sql.rules.Raise;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.Expression.Window;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** OVER clauses. A named window is written out wherever it is used. */
record Windows(Context context, Expressions expressions, Map<String, Window> named) {
    /** More rows than any partition has. */
    private static final long FARTHEST = 1L << 60;

    /** The window with what it takes from the one that it names. */
    static Window extended(Window window, Map<String, Window> named) {
        if (window.base().isEmpty()) {
            return window;
        }
        Window base = named.get(window.base());
        if (base == null) {
            throw SqlException.missing(SqlState.UNDEFINED_OBJECT, "window", window.base());
        }
        boolean adds = !window.order().isEmpty() || window.frame() != null;
        if (!window.partition().isEmpty()
                || (!window.order().isEmpty() && !base.order().isEmpty())
                || (adds && base.frame() != null)) {
            throw SqlState.WINDOWING_ERROR.error("cannot override the clauses of window \"%s\"", window.base());
        }
        return new Window(
                "",
                base.partition(),
                window.order().isEmpty() ? base.order() : window.order(),
                window.frame() == null ? base.frame() : window.frame());
    }

    Sql over(Window parsed) {
        Window window = extended(parsed, named);
        List<Value> partition = expressions.values(window.partition()).stream()
                .map(context.typing()::settled)
                .map(this::asLength)
                .map(context.typing()::equalityKey)
                .toList();
        Expression.Frame frame = window.frame();
        // An offset in RANGE is added to the value itself, not to its sort key.
        boolean byOffset = frame != null && frame.unit().equalsIgnoreCase("range") && hasOffset(frame);
        List<Aggregation.Key> order = byOffset
                ? expressions.calls().valueKeys(window.order()).stream()
                        .map(key -> new Aggregation.Key(key.value().asDecimal("a RANGE frame"), key.direction()))
                        .toList()
                : expressions.calls().keys(window.order());
        return Sql.of(
                " OVER ($1$2$3)",
                Sql.clause("PARTITION BY", partitionKeys(partition, window)),
                Sql.clause(
                        "ORDER BY",
                        order.stream()
                                .map(key -> Sql.concat(
                                        asLength(byOffset ? asMicroseconds(key.value()) : key.value()),
                                        key.direction()))
                                .toList()),
                frame == null ? Sql.empty() : extent(frame, order));
    }

    /** DuckDB does not carry between the parts of an interval that have unlike signs (duckdb/duckdb#24704). */
    private Value asLength(Value value) {
        return value.type().is(BaseType.INTERVAL) ? context.typing().sortKey(value) : value;
    }

    /** DuckDB would take a time round midnight. A timetz has its offset in the low 24 bits, and so has its distance. */
    private Value asMicroseconds(Value key) {
        if (key.type().is(BaseType.TIMETZ)) {
            return Value.of(
                    SqlType.OPAQUE, "CAST($1 AS HUGEINT)", context.typing().sortKey(key));
        }
        return key.type().is(BaseType.TIME) ? Value.of(SqlType.INT8, "epoch_us($1)", key) : key;
    }

    private static boolean hasOffset(Expression.Frame frame) {
        return frame.start().offset() != null || frame.end().offset() != null;
    }

    private static List<Sql> partitionKeys(List<Value> partition, Window window) {
        List<Sql> keys = new ArrayList<>(partition.stream().map(Value::sql).toList());
        // DuckDB would evaluate it once to share the rows out, and again to sort them.
        if (keys.stream().anyMatch(Barriers::varies)) {
            throw SqlException.unsupported("PARTITION BY a volatile expression").withHint("Compute it in a subquery.");
        }
        Expression.Frame frame = window.frame();
        if (keys.size() > 1) {
            // DuckDB takes (a, a) for the same keys as (a, b), also if only a join makes two columns equal
            // (duckdb/duckdb#24685). A constant that depends on the keys keeps them apart.
            keys.add(Sql.number(
                    keys.stream().map(Sql::text).collect(Collectors.toSet()).hashCode()));
        } else if (keys.isEmpty()
                && window.order().isEmpty()
                && frame != null
                && (hasOffset(frame) || !isUnbounded(frame.start()))) {
            // Without keys, first_value pays no heed to the frame (duckdb/duckdb#24497).
            keys.add(Sql.of("0"));
        }
        return keys;
    }

    private static boolean isUnbounded(Expression.Bound bound) {
        return bound.words().startsWith("unbounded");
    }

    private Sql extent(Expression.Frame frame, List<Aggregation.Key> order) {
        // An ordered aggregate of whole partitions mixes them up when they are many (duckdb/duckdb#24985).
        if (!order.isEmpty()
                && frame.exclusion().isEmpty()
                && frame.start().words().equals("unbounded preceding")
                && frame.end().words().equals("unbounded following")) {
            return Sql.of(" ROWS BETWEEN UNBOUNDED PRECEDING AND $1 FOLLOWING", Sql.number(FARTHEST));
        }
        return Sql.of(
                " $1 BETWEEN $2 AND $3$4",
                Sql.word(frame.unit()),
                bound(frame, frame.start(), "starting", order),
                bound(frame, frame.end(), "ending", order),
                context.clause(frame.exclusion()));
    }

    private Sql bound(Expression.Frame frame, Expression.Bound bound, String side, List<Aggregation.Key> order) {
        Expression offset = bound.offset();
        if (offset == null) {
            return Sql.word(bound.words());
        }
        if (!frame.unit().equals("range") || order.isEmpty()) {
            return Sql.of("$1 $2", count(expressions.as(SqlType.INT8, offset, "ROWS"), side), Sql.word(bound.words()));
        }
        Value distance = expressions.value(offset).asDecimal("a RANGE frame");
        if (distance.isNull()) {
            throw SqlState.NULL_VALUE_NOT_ALLOWED.error("frame %s offset must not be null", side);
        }
        SqlType key = order.getFirst().value().type();
        boolean number = key.isInteger() || Conversions.allows(key.name(), "float8", Conversions.Context.IMPLICIT);
        Value typed = distance.type().isUntyped()
                ? context.typing()
                        .convert(distance, number ? key : SqlType.of(BaseType.INTERVAL), Conversions.Context.IMPLICIT)
                : distance;
        if (key.is(BaseType.TIME) || key.is(BaseType.TIMETZ)) {
            // As in PostgreSQL, days and months do not count.
            return Sql.of(
                    "CAST(epoch_us($1 - date_trunc('day', $1)) AS $2) * $3 $4",
                    typed,
                    Sql.of(key.is(BaseType.TIME) ? "BIGINT" : "HUGEINT"),
                    Sql.number(key.is(BaseType.TIME) ? 1 : 1 << 24),
                    Sql.word(bound.words()));
        }
        return Sql.of("$1 $2", key.is(BaseType.INTERVAL) ? asLength(typed) : typed, Sql.word(bound.words()));
    }

    /** DuckDB takes NULL and a negative number too, and overflows on a huge one (duckdb/duckdb#24307). */
    private static Sql count(Value offset, String side) {
        long constant = offset.constantInteger().orElse(-1);
        if (constant >= 0) {
            return Sql.number(Math.min(constant, FARTHEST));
        }
        String complaint = "frame " + side + " offset must not be ";
        return Sql.of(
                "CASE WHEN $1 IS NULL THEN $2 WHEN $1 < 0 THEN $3 ELSE least($1, $4) END",
                offset,
                Raise.error(SqlState.NULL_VALUE_NOT_ALLOWED, complaint + "null"),
                Raise.error(SqlState.INVALID_PRECEDING_OR_FOLLOWING_SIZE, complaint + "negative"),
                Sql.number(FARTHEST));
    }
}
