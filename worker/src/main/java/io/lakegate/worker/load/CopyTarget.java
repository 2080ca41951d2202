package io.lakegate.worker.load;

import io.lakegate.config.SqlText;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.copy.CopyOptions;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Prepared;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The table that a COPY loads, and the statement that moves rows into it.
 *
 * @param name for messages
 * @param all the table's columns, in its order
 * @param loaded the columns that the data has, in the data's order
 */
record CopyTarget(String sql, String name, List<Column> all, List<Column> loaded) {
    /** What an appender calls the rows that have been read. */
    static final String ROWS = "lakegate_copied_rows";

    record Column(
            String name,
            DuckType type,
            boolean notNull,
            boolean hasDefault,
            @Nullable DeclaredColumn declared) {}

    static CopyTarget find(
            Connection connection,
            String sql,
            String name,
            List<String> columns,
            Map<String, DeclaredColumn> declared) {
        List<DuckType.Field> fields;
        try (Prepared select = connection.prepare("SELECT * FROM " + sql)) {
            fields = select.columns();
        }
        List<List<@Nullable String>> described = connection.rows("DESCRIBE " + sql);
        List<Column> all = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            // DESCRIBE gives a name, a type, whether NULL is allowed, a key and a default.
            List<@Nullable String> facts = described.get(i);
            boolean hasDefault = facts.get(4) != null && !"NULL".equals(facts.get(4));
            all.add(new Column(
                    fields.get(i).name(),
                    fields.get(i).type(),
                    "NO".equals(facts.get(2)),
                    hasDefault,
                    declared.get(fields.get(i).name())));
        }
        CopyTarget whole = new CopyTarget(sql, name, all, all);
        CopyTarget target = columns.isEmpty() ? whole : new CopyTarget(sql, name, all, whole.named(columns));
        // Binding refuses a view now. The appender would only do so at its first flush.
        connection.prepare("INSERT INTO " + sql + " DEFAULT VALUES").close();
        return target;
    }

    boolean isTemporary() {
        return sql.startsWith("temp.") || sql.startsWith(SqlText.identifier("temp") + ".");
    }

    private List<Column> named(List<String> names) {
        List<Column> columns = new ArrayList<>();
        for (String wanted : names) {
            // DuckDB keeps the case of a name, and ignores it when matching.
            Column column = all.stream()
                    .filter(candidate -> candidate.name().equals(wanted))
                    .findFirst()
                    .or(() -> all.stream()
                            .filter(candidate -> candidate.name().equalsIgnoreCase(wanted))
                            .findFirst())
                    .orElseThrow(() -> new SqlException(
                            SqlState.UNDEFINED_COLUMN,
                            "column \"%s\" of relation \"%s\" does not exist".formatted(wanted, name)));
            if (columns.contains(column)) {
                throw new SqlException(
                        SqlState.DUPLICATE_COLUMN, "column \"%s\" specified more than once".formatted(wanted));
            }
            columns.add(column);
        }
        return columns;
    }

    /** The same options, with columns spelled as the table spells them. */
    CopyOptions resolve(CopyOptions options) {
        return options.withForcedColumns(
                forced("FORCE_NOT_NULL", options.forceNotNull()), forced("FORCE_NULL", options.forceNull()));
    }

    private List<String> forced(String option, List<String> names) {
        List<Column> columns = named(names);
        for (Column column : columns) {
            if (!loaded.contains(column)) {
                throw new SqlException(
                        SqlState.INVALID_COLUMN_REFERENCE,
                        "%s column \"%s\" not referenced by COPY".formatted(option, column.name()));
            }
        }
        return columns.stream().map(Column::name).toList();
    }

    /** Moves the rows of a table or a subquery into the table. */
    String insertion(String rows) {
        return "INSERT INTO %s (%s) SELECT %s FROM %s"
                .formatted(
                        sql,
                        loaded.stream()
                                .map(column -> SqlText.identifier(column.name()))
                                .collect(Collectors.joining(", ")),
                        selectList(),
                        rows);
    }

    /** The loaded columns, as they are stored. */
    String selectList() {
        return loaded.stream()
                .map(column -> source(column) + " AS " + SqlText.identifier(column.name()))
                .collect(Collectors.joining(", "));
    }

    private static String source(Column column) {
        if (column.declared() != null) {
            return column.declared().sql();
        }
        String name = SqlText.identifier(column.name());
        // COPY TO prints a geometry as well-known binary in hex, and DuckDB's cast reads only well-known text.
        return column.type().id() == DuckType.Id.GEOMETRY
                ? "if(starts_with(%1$s, '0'), st_geomfromwkb(unhex(%1$s)), %1$s::GEOMETRY)".formatted(name)
                : name;
    }
}
