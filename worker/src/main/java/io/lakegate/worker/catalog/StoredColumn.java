package io.lakegate.worker.catalog;

import static io.lakegate.worker.sql.fragment.Sql.literal;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.load.EngineForms;
import io.lakegate.worker.rows.ColumnTypes;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column as DuckDB has it.
 *
 * @param defaultSql in DuckDB's SQL
 */
record StoredColumn(
        int number,
        String name,
        DuckType type,
        boolean notNull,
        @Nullable String defaultSql,
        @Nullable String comment) {
    private static final Pattern STRING = Pattern.compile("(?:'[^']*+')++");
    private static final Pattern NUMBER = Pattern.compile("'?-?\\d+(\\.\\d+)?'?");

    /** Binds the relation, and reads nothing from it. */
    static List<StoredColumn> described(Connection connection, Sql relation) {
        try (Prepared prepared = connection.prepare(Sql.of("SELECT * FROM $1 LIMIT 0", relation))) {
            List<StoredColumn> columns = new ArrayList<>();
            for (DuckType.Field field : prepared.columns()) {
                columns.add(new StoredColumn(columns.size() + 1, field.name(), field.type(), false, null, null));
            }
            return columns;
        }
    }

    Attribute with(Declarations declarations) {
        Declarations.Column declared = declarations.column(name);
        SqlType stored = StoredTypes.ofColumn(type);
        SqlType known = stored.isOpaque() ? stored : declarations.typeOf(name, stored);
        SqlType shown = known.isOpaque() ? SqlType.of(ColumnTypes.of(type)) : known;
        boolean isInPrimaryKey = declarations.constraints().stream()
                .filter(constraint -> constraint.kind() == Constraint.Kind.PRIMARY_KEY)
                .anyMatch(key -> key.parts().stream().anyMatch(part -> name.equals(part.column())));
        return new Attribute(
                number,
                name,
                known,
                shown,
                notNull || declared.notNull() || isInPrimaryKey,
                declared.generation() != null
                        ? declared.generation().shown().text(false, Keywords::quoteIfNeeded)
                        : declared.defaultText() != null ? declared.defaultText() : defaultText(shown),
                comment != null ? comment : declared.comment(),
                declared.identity(),
                declared.generation() != null,
                declared.domain(),
                EngineForms.isLimitedInParquet(type)
                        && known.base() != BaseType.INTERVAL
                        && known.base() != BaseType.TIMETZ);
    }

    /** A constant is printed as PostgreSQL prints it, and any other expression as DuckDB does. */
    private @Nullable String defaultText(SqlType shown) {
        if (defaultSql == null || defaultSql.equals("NULL")) {
            return null;
        }
        if (shown.is(BaseType.BOOL) && defaultSql.matches("CAST\\('[tf]' AS BOOLEAN\\)|'(true|false)'")) {
            return Boolean.toString(defaultSql.contains("'t"));
        }
        boolean numeric = shown.isInteger()
                || shown.is(BaseType.NUMERIC)
                || shown.is(BaseType.FLOAT4)
                || shown.is(BaseType.FLOAT8);
        if (numeric && NUMBER.matcher(defaultSql).matches()) {
            String digits = defaultSql.replace("'", "");
            return digits.startsWith("-")
                    ? literal(digits).text() + (digits.contains(".") ? "::numeric" : "::integer")
                    : digits;
        }
        return STRING.matcher(defaultSql).matches()
                ? defaultSql + "::" + shown.withoutModifier().sqlName()
                : defaultSql;
    }
}
