package io.lakegate.worker.sql.syntax;

import java.util.List;

/**
 * A type as written.
 *
 * @param name its {@code pg_type.typname}, if it is one of the SQL standard's spellings
 * @param fields an interval's, such as "day to second", or empty
 * @param simple false if it has parts that only DuckDB knows, as STRUCT(a int) has
 */
public record TypeName(
        String name, List<Integer> modifiers, String fields, int dimensions, boolean simple, Span span, int at) {
    TypeName named(String other) {
        return new TypeName(other, modifiers, fields, dimensions, simple, span, at);
    }
}
