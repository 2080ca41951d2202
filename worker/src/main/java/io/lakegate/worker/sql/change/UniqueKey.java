package io.lakegate.worker.sql.change;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A key that is enforced. Its SQL reads a row named {@link ChangedTable#ROW}.
 *
 * @param applies whether the row takes part, which one with a NULL part or outside a partial index does not
 * @param column null unless the key is that one column
 * @param label its parts as a message shows them
 * @param text gives SQL for the row's values in a message
 */
public record UniqueKey(
        String name,
        List<Sql> parts,
        Sql applies,
        boolean nullsEqual,
        @Nullable String column,
        String label,
        Supplier<Sql> text) {
    /** The parts under the names that {@link #names} gives. */
    public Sql selectList() {
        return Sql.join(
                ", ",
                IntStream.range(0, parts.size())
                        .mapToObj(i -> Sql.of("$1 AS _k$2", parts.get(i), Sql.number(i)))
                        .toList());
    }

    public Sql names() {
        return Sql.list(IntStream.range(0, parts.size())
                .mapToObj(i -> Sql.word("_k" + i))
                .toList());
    }

    /** For two ranges that each have {@link #selectList}. */
    public Sql equal(String left, String right) {
        return Sql.join(
                " AND ",
                IntStream.range(0, parts.size())
                        .mapToObj(i -> Sql.of(
                                "$1._k$3 $4 $2._k$3",
                                Sql.unchecked(left),
                                Sql.unchecked(right),
                                Sql.number(i),
                                Sql.of(nullsEqual ? "IS NOT DISTINCT FROM" : "=")))
                        .toList());
    }
}
