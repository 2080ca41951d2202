package io.lakegate.worker.sql.remedy;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.fragment.Variance;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.regex.Pattern;

/** SQL that means the same as what it encloses, but that DuckDB's optimizer cannot see through. */
public final class Barriers {
    private static final Pattern NAME_OF_DRAW = Pattern.compile("\"@draw [\\w ]+\"");

    private Barriers() {}

    /** Whether it matters how often it is evaluated. Other volatile functions, such as current_setting, only read. */
    public static boolean varies(Sql sql) {
        return sql.variance().isAtLeast(Variance.DRAWS);
    }

    /**
     * A volatile value that DuckDB takes for no other, unless that has the same name. It would evaluate two identical
     * aggregates, windows or filters once (duckdb/duckdb#23367).
     */
    public static Value apart(Value value, String name) {
        return Value.of(value.type(), "struct_extract_at(struct_pack($2 := $1), 1)", value, Sql.name("@draw " + name));
    }

    /** The text without the names of {@link #apart}. */
    public static String asWritten(Sql sql) {
        return sql.isVolatile() ? NAME_OF_DRAW.matcher(sql.text()).replaceAll("") : sql.text();
    }

    /** No rewrite that looks for a column, or for some form of expression, finds it in this. */
    public static Value hidden(Value value) {
        return Value.of(value.type(), "coalesce($1, NULL)", value);
    }

    /**
     * IS [NOT] DISTINCT FROM between values of this type. Of lists and structs DuckDB finds the matching rows out of
     * order, and a scan of Parquet that is given such a filter fails at the next column of texts.
     */
    public static Value againstScans(Value test, SqlType compared) {
        return compared.isArray() || compared.is(BaseType.RECORD) || compared.isOpaque() ? hidden(test) : test;
    }

    /**
     * A query that picks its rows with LIMIT, OFFSET or DISTINCT ON. A join would pass the bounds of its other side
     * down to the scan, and other rows would then be picked (duckdb/duckdb#22963).
     */
    public static Sql againstJoins(Sql query) {
        return Sql.of("SELECT coalesce(COLUMNS(*), NULL) FROM ($1)", query);
    }

    /**
     * A query into which no filter is pushed. DuckDB would evaluate a volatile grouping key again for the filter
     * (duckdb/duckdb#24239), and a volatile filter before a window, DISTINCT or unnest (duckdb/duckdb#24874).
     */
    public static Sql againstFilters(Sql query) {
        return Sql.of("SELECT * FROM ($1) OFFSET 0", query);
    }
}
