package io.lakegate.worker.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An item of a FROM clause. */
public sealed interface From {
    /** The version is DuckLake's AT clause. */
    record Table(List<String> name, Alias alias, Expression.@Nullable Opaque version, Span sample, int at)
            implements From {
        /** What the rest of the query calls it. */
        public String rangeName() {
            return alias.name().isEmpty() ? name.getLast() : alias.name();
        }
    }

    record Derived(Query query, boolean lateral, Alias alias) implements From {}

    /** One function, or the several of ROWS FROM. */
    record Functions(List<Expression> calls, boolean ordinality, Alias alias, Span span) implements From {}

    /** The kind has the words before JOIN, such as LEFT or DuckDB's ASOF, without INNER and OUTER. */
    record Join(
            From left,
            String kind,
            boolean natural,
            From right,
            @Nullable Expression on,
            List<String> using,
            int at) implements From {}

    /** A join in parentheses that has a name. */
    record Named(From join, Alias alias) implements From {}

    /** DuckDB reads a file that is named by a string. */
    record File(Span span, Alias alias) implements From {}

    /** The name is empty if none is given. There are types only for a function that returns records. */
    record Alias(String name, List<String> columns, List<TypeName> types) {
        static final Alias NONE = new Alias("", List.of(), List.of());
    }
}
