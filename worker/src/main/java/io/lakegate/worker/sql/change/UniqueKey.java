package io.lakegate.worker.sql.change;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A key that is enforced. Its SQL reads a row named {@link ChangedTable#ROW}.
 *
 * @param applies whether the row takes part, which one with a NULL part or outside a partial index does not
 * @param deferrable whether it is checked after the write, and not before
 * @param column null unless the key is that one column, which is of integers
 * @param label its parts as a message shows them
 * @param text gives SQL for the row's values in a message
 */
public record UniqueKey(
        String name,
        List<Sql> parts,
        Sql applies,
        boolean nullsEqual,
        boolean deferrable,
        @Nullable String column,
        String label,
        Supplier<Sql> text) {
    public boolean isInteger() {
        return column != null;
    }

    /** The number that stands for a row's key when it is locked, or NULL if the row takes no part. */
    public Sql lockPoint() {
        Sql point =
                isInteger() ? Sql.of("coalesce($1, 0)", parts.getFirst()) : Sql.of("hash($1) >> 1", Sql.list(parts));
        return Sql.of("CASE WHEN $1 THEN CAST($2 AS BIGINT) END", applies, point);
    }

    /** The error for a row whose key another has. */
    public static SqlException violation(Relation table, String name, String label, String values) {
        return SqlState.UNIQUE_VIOLATION
                .error("duplicate key value violates unique constraint \"%s\"", name)
                .withDetail("Key (%s)=(%s) already exists.".formatted(label, values))
                .with(SqlException.Field.SCHEMA, table.schema())
                .with(SqlException.Field.TABLE, table.name())
                .with(SqlException.Field.CONSTRAINT, name);
    }

    /** The parts under the names that {@link #names} gives. */
    public Sql selectList() {
        return Sql.list(positions(), i -> Sql.of("$1 AS _k$2", parts.get(i), Sql.number(i)));
    }

    /** A query for the keys of those rows of a table or subquery that take part, after any other columns of theirs. */
    public Sql of(Sql rows, Sql... others) {
        Sql columns = Sql.list(
                Stream.concat(Stream.of(others), Stream.of(selectList())).toList());
        return Sql.of("SELECT $1 FROM $2 AS $3 WHERE $4", columns, rows, ChangedTable.ROW, applies);
    }

    public Sql names() {
        return Sql.list(positions(), i -> Sql.of("_k$1", Sql.number(i)));
    }

    /** Compares the ranges {@code _new} and {@code _old}, which both have {@link #selectList}. */
    public Sql matches() {
        return Sql.join(" AND ", positions(), i -> Sql.of("_new._k$1 $2 _old._k$1", Sql.number(i), equality()));
    }

    public Sql equality() {
        return nullsEqual ? Sql.of("IS NOT DISTINCT FROM") : Sql.of("=");
    }

    private List<Integer> positions() {
        return IntStream.range(0, parts.size()).boxed().toList();
    }
}
