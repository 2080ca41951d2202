package io.lakegate.worker.sql.change;

import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A query in DuckDB's SQL for keys that a constraint has to look at. It reads buffered rows and no table.
 *
 * @param sql gives the columns that {@link #part} names, and then {@link #PLACE}
 * @param types those of the parts
 */
public record KeyQuery(Sql sql, List<SqlType> types) {
    /** A bigint by which the keys are in the order of their rows. An error names the first key that is at fault. */
    public static final String PLACE = "place";

    /** The name by which the worker's own statements, and no others, read a set of keys. */
    public static final List<String> RELATION = List.of(Declarations.SCHEMA, "@keys");

    /** In PostgreSQL's SQL: the first of the keys in {@link #RELATION}, called {@code k}, that passes the test, as texts. */
    static Sql first(int width, Sql test) {
        return Sql.of(
                "SELECT $1 FROM $2 AS k WHERE $3 ORDER BY k.$4 LIMIT 1",
                texts(width),
                Sql.name(RELATION),
                test,
                Sql.name(PLACE));
    }

    static Sql texts(int width) {
        return Sql.list(
                IntStream.range(0, width).mapToObj(i -> Sql.name(part(i))).toList(),
                name -> Sql.of("CASE WHEN k.$1 IS NOT NULL THEN pg_catalog.concat(k.$1) END", name));
    }

    public static String part(int index) {
        return "k" + index;
    }

    public List<SqlType.Field> fields() {
        List<SqlType.Field> fields = new ArrayList<>();
        types.forEach(type -> fields.add(new SqlType.Field(part(fields.size()), type)));
        fields.add(new SqlType.Field(PLACE, SqlType.INT8));
        return fields;
    }

    /**
     * The values that these columns have in inserted rows, and in updated rows that had others. Empty if there can be none.
     *
     * @param leastParts how many parts of a key must not be NULL for it to count
     */
    public static Optional<KeyQuery> added(RowChange change, Sql rows, List<String> columns, int leastParts) {
        List<Sql> reasons = new ArrayList<>();
        if (change.actions().contains(RowChange.Action.INSERT)) {
            reasons.add(is(change, RowChange.Action.INSERT));
        }
        updates(change, columns).ifPresent(reasons::add);
        List<Sql> parts = columns.stream().map(Sql::name).toList();
        Sql test = Sql.of("($1) AND ($2)", Sql.join(" OR ", reasons), present(parts, leastParts));
        return reasons.isEmpty() ? Optional.empty() : Optional.of(of(rows, parts, types(change, columns), test));
    }

    /** The values that these columns had in deleted rows. */
    public static Optional<KeyQuery> deleted(RowChange change, Sql rows, List<String> columns) {
        if (!change.actions().contains(RowChange.Action.DELETE)) {
            return Optional.empty();
        }
        List<Sql> parts = columns.stream().map(Sql::name).toList();
        Sql test = Sql.of("$1 AND $2", is(change, RowChange.Action.DELETE), present(parts, parts.size()));
        return Optional.of(of(rows, parts, types(change, columns), test));
    }

    /**
     * The values that these columns had in updated rows that now have others.
     *
     * @param withNew whether the new values follow, as further parts
     */
    public static Optional<KeyQuery> replaced(RowChange change, Sql rows, List<String> columns, boolean withNew) {
        return updates(change, columns).map(updated -> {
            List<Sql> parts = new ArrayList<>();
            columns.forEach(name -> parts.add(change.assigned().contains(name) ? RowChange.old(name) : Sql.name(name)));
            Sql test = Sql.of("$1 AND $2", updated, present(parts, parts.size()));
            List<SqlType> types = new ArrayList<>(types(change, columns));
            if (withNew) {
                columns.forEach(name -> parts.add(Sql.name(name)));
                types.addAll(types(change, columns));
            }
            return of(rows, parts, types, test);
        });
    }

    private static Optional<Sql> updates(RowChange change, List<String> columns) {
        List<Sql> differences = columns.stream()
                .filter(change.assigned()::contains)
                .map(name -> Sql.of("$1 IS DISTINCT FROM $2", Sql.name(name), RowChange.old(name)))
                .toList();
        return differences.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        Sql.of("$1 AND ($2)", is(change, RowChange.Action.UPDATE), Sql.join(" OR ", differences)));
    }

    private static Sql is(RowChange change, RowChange.Action action) {
        return change.actions().size() == 1 ? Sql.bool(true) : Sql.of("$1 = $2", RowChange.ACTION, action);
    }

    /** @param leastParts none, one or all */
    static Sql present(List<Sql> parts, int leastParts) {
        List<Sql> tests =
                parts.stream().map(part -> Sql.of("$1 IS NOT NULL", part)).toList();
        return leastParts == 0 ? Sql.bool(true) : leastParts == 1 ? Sql.join(" OR ", tests) : Sql.join(" AND ", tests);
    }

    private static List<SqlType> types(RowChange change, List<String> columns) {
        return types(change.target().table(), columns);
    }

    public static List<SqlType> types(Relation table, List<String> columns) {
        return columns.stream().map(name -> table.requireColumn(name).type()).toList();
    }

    private static KeyQuery of(Sql rows, List<Sql> parts, List<SqlType> types, Sql test) {
        List<Sql> items = new ArrayList<>();
        parts.forEach(value -> items.add(Sql.of("$1 AS $2", value, Sql.name(part(items.size())))));
        Sql place = Sql.name(PLACE);
        Sql numbered =
                Sql.of("SELECT $1, row_number() OVER () AS $2 FROM ($3) WHERE $4", Sql.list(items), place, rows, test);
        return new KeyQuery(
                Sql.of("SELECT * EXCLUDE ($1), min($1) AS $1 FROM ($2) GROUP BY ALL", place, numbered), types);
    }
}
