package io.lakegate.worker.sql.schema;

import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.types.SqlType;
import org.jspecify.annotations.Nullable;

/**
 * A column.
 *
 * @param number its {@code attnum}, from 1
 * @param type opaque for a type that only DuckDB has
 * @param shown the type that clients are told, which is never opaque
 * @param defaultText as PostgreSQL prints it. That of a generated column is its expression
 * @param domain the OID of the domain whose base is its type, or zero
 * @param limited whether DuckDB's type has values that Parquet would change, and {@code type} does not tell
 */
public record Attribute(
        int number,
        String name,
        SqlType type,
        SqlType shown,
        boolean notNull,
        @Nullable String defaultText,
        @Nullable String comment,
        Identity identity,
        boolean generated,
        long domain,
        boolean limited) {
    /** One with no default and no comment. */
    public static Attribute of(int number, String name, SqlType type, boolean notNull) {
        return new Attribute(number, name, type, type, notNull, null, null, Identity.NONE, false, 0, false);
    }
}
