package io.lakegate.worker.sql.syntax;

import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;

/** The order of a sort key, as written. Its SQL follows the key's, and so is empty or starts with a space. */
public record Direction(boolean descending, Nulls nulls) implements Fragment {
    public static final Direction DEFAULT = new Direction(false, Nulls.DEFAULT);

    enum Nulls {
        DEFAULT,
        FIRST,
        LAST
    }

    public boolean nullsFirst() {
        return nulls == Nulls.FIRST || (descending && nulls == Nulls.DEFAULT);
    }

    @Override
    public Sql sql() {
        return Sql.concat(
                Sql.of(descending ? " DESC" : ""),
                Sql.of(nulls == Nulls.DEFAULT ? "" : nulls == Nulls.FIRST ? " NULLS FIRST" : " NULLS LAST"));
    }
}
