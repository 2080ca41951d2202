package io.lakegate.worker.sql.query;

import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.List;

/**
 * A side of an outer join. Where it has no row, a whole row of it is NULL, which is not a row of NULLs. A constant that
 * is joined to the side tells them apart, and it is added only once an expression has asked for it.
 */
public record NullableSide(Sql side, List<RangeVariable> ranges, List<Sql> parts) {
    /** The name of a range's hidden column that has the marker, once that has passed through a subquery. */
    public static final String MARKER = "@present";

    NullableSide(Sql side, List<RangeVariable> ranges) {
        this(side, ranges, new ArrayList<>(List.of(side)));
    }

    Sql sql() {
        return new Sql.Sequence(parts);
    }

    Sql marker() {
        Sql name = Sql.name("@%d %s".formatted(ranges.size(), ranges.getFirst().name()));
        parts.set(0, Sql.of("($1 CROSS JOIN (SELECT true AS $2) AS $2)", side, name));
        return Sql.of("$1.$1", name);
    }
}
