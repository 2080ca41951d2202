package io.lakegate.it.generated;

import static java.util.stream.Collectors.joining;

import io.lakegate.it.generated.Event.Both;
import io.lakegate.it.generated.Event.LakeOnly;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Chooses what happens next to one table, given how it stands. Its column id tells its rows apart. */
final class HistoryGenerator {
    /** Three row groups, at the size that {@link HistoriesIT} sets. */
    private static final int LARGE_LOAD = 5000;

    record Column(String name, ColumnType type) {}

    /** @param columns all but id */
    record Table(String name, List<Column> columns) {}

    private record Marked(Event.Mark mark, List<Column> columns) {}

    private final RandomGenerator random;
    private final boolean keyed;
    private final boolean migrates;
    private final int nullPercent;
    private final List<ColumnType> types = new ArrayList<>();
    private final List<Marked> marks = new ArrayList<>();
    private int names;
    private int ids;
    private int savepoints;

    HistoryGenerator(RandomGenerator random) {
        this.random = random;
        keyed = chance(40);
        migrates = chance(30);
        nullPercent = pick(List.of(10, 35, 70));
        // With few types, columns often meet another of their own.
        IntStream.range(0, 5).forEach(_ -> types.add(pick(List.of(ColumnType.values()))));
        types.add(pick(List.of(ColumnType.INTEGER, ColumnType.TEXT, ColumnType.REAL, ColumnType.DOUBLE)));
    }

    List<Event> start() {
        List<Event> events = new ArrayList<>();
        if (chance(20)) {
            events.add(new Both("BEGIN"));
        }
        String columns = list(random.nextInt(2, 5), _ -> newColumn());
        events.add(new Both("CREATE TABLE t (id integer%s, %s)".formatted(keyed ? " PRIMARY KEY" : "", columns)));
        return events;
    }

    /** In a block that has failed. */
    Event recover() {
        return new Both(savepoints > 0 && chance(80) ? "ROLLBACK TO s" + random.nextInt(savepoints) : "ROLLBACK");
    }

    List<Event> next(Table table, boolean inBlock) {
        if (!inBlock) {
            savepoints = 0;
        }
        int roll = random.nextInt(100);
        if (migrates && chance(50)) {
            // Definitions and a few writes, in a block.
            roll = inBlock ? random.nextInt(30, 61) : 70;
        }
        if (roll < 36) {
            return List.of(write(table));
        }
        if (roll < 54) {
            return alter(table);
        }
        if (roll < 61) {
            return List.of(new LakeOnly("ALTER TABLE %s %s".formatted(table.name(), layout(table))));
        }
        if (roll < 73) {
            return List.of(new Both(inBlock ? control() : "BEGIN"));
        }
        if (roll < 74) {
            return List.of(new Both(
                    "SET TimeZone = '%s'".formatted(pick(List.of("UTC", "America/New_York", "Asia/Kolkata")))));
        }
        if (roll < 88 || inBlock) {
            return List.of(new Both(inBlock && roll > 93 ? "COMMIT" : query(table.name(), table.columns())));
        }
        return List.of(roll < 93 ? upkeep() : marks.isEmpty() || roll < 97 ? mark(table) : past());
    }

    /** Outside a block. */
    List<Event> finish(Table table) {
        List<Event> events = new ArrayList<>(List.of(new Both("SELECT * FROM %s ORDER BY id".formatted(table.name()))));
        for (Column column : table.columns()) {
            events.add(new Both(query(table.name(), List.of(column))));
            if (column.type().isPortable()) {
                // A plain DuckDB sees an interval as text.
                String cast = column.type() == ColumnType.INTERVAL ? "$0::interval" : "$0";
                events.add(new Event.Plain(
                        plainQuery(table.name(), column).replaceAll("\\b" + column.name() + "\\b", cast)));
            }
        }
        events.add(
                new Event.Plain("SELECT id FROM %s WHERE id IN (%s) ORDER BY id".formatted(table.name(), someIds())));
        marks.forEach(marked ->
                events.add(new Event.Past(marked.mark(), "SELECT * FROM %s ORDER BY id".formatted(Event.Past.TABLE))));
        marks.forEach(_ -> events.add(past()));
        return events;
    }

    private String control() {
        int roll = random.nextInt(10);
        if (roll < 4) {
            return "SAVEPOINT s" + savepoints++;
        }
        if (roll < 7 && savepoints > 0) {
            savepoints = random.nextInt(savepoints) + 1;
            return roll < 6 ? "ROLLBACK TO s" + (savepoints - 1) : "RELEASE s" + --savepoints;
        }
        return roll == 9 ? "ROLLBACK" : "COMMIT";
    }

    private Event upkeep() {
        return new LakeOnly(pick(List.of(
                "CHECKPOINT",
                "CALL ducklake_merge_adjacent_files('lake')",
                "CALL ducklake_rewrite_data_files('lake', delete_threshold => 0.1)",
                "CALL ducklake_flush_inlined_data('lake')")));
    }

    private Event mark(Table table) {
        marks.add(new Marked(new Event.Mark(marks.size(), table.name()), table.columns()));
        return marks.getLast().mark();
    }

    private Event past() {
        Marked marked = pick(marks);
        return new Event.Past(marked.mark(), query(Event.Past.TABLE, marked.columns()));
    }

    private Event write(Table table) {
        String name = table.name();
        List<Column> some = table.columns().stream().filter(_ -> chance(85)).toList();
        String into = "%s (id%s)".formatted(name, each(some, Column::name));
        Column column = pick(table.columns());
        int roll = random.nextInt(100);
        if (roll < 10) {
            return new Event.Copy("COPY %s FROM STDIN".formatted(into), copyRows(some));
        }
        if (roll < 13) {
            return new Both(largeLoad(into, some));
        }
        if (roll < 50) {
            return new Both("INSERT INTO %s VALUES %s".formatted(into, list(rowCount(), _ -> row(++ids, some))));
        }
        if (roll < 67) {
            Column other = pick(table.columns());
            String value = other.type() == column.type() && chance(40) ? other.name() : value(column.type());
            return new Both("UPDATE %s SET %s = %s WHERE %s"
                    .formatted(name, column.name(), chance(10) ? "DEFAULT" : value, filter(table.columns())));
        }
        if (roll < 82) {
            return new Both("DELETE FROM %s WHERE %s".formatted(name, filter(table.columns())));
        }
        if (roll < 84) {
            return new Both("TRUNCATE " + name);
        }
        String rows =
                "VALUES %s, %s".formatted(row(random.nextInt(ids + 1), List.of(column)), row(++ids, List.of(column)));
        if (keyed && roll < 94) {
            return new Both("INSERT INTO %s (id, %s) %s ON CONFLICT (id) DO %s"
                    .formatted(
                            name,
                            column.name(),
                            rows,
                            chance(25) ? "NOTHING" : "UPDATE SET %1$s = excluded.%1$s".formatted(column.name())));
        }
        return new Both(("MERGE INTO %1$s USING (%2$s) s (k, v) ON id = s.k WHEN MATCHED AND s.v IS NULL THEN DELETE"
                        + " WHEN MATCHED THEN UPDATE SET %3$s = s.v WHEN NOT MATCHED THEN INSERT (id, %3$s) VALUES (s.k, s.v)")
                .formatted(name, rows, column.name()));
    }

    /** On either side of the limit for inlining. */
    private int rowCount() {
        return pick(List.of(1, 1, 2, 3, 6, 14));
    }

    /** Each column has one value in the first row group, and takes turns between two in the others. */
    private String largeLoad(String into, List<Column> columns) {
        String values = each(
                columns,
                column -> "CASE WHEN n <= 2100 THEN %s WHEN n %% 2 = 0 THEN %s ELSE %s END"
                        .formatted(value(column.type()), value(column.type()), value(column.type())));
        ids += LARGE_LOAD;
        return "INSERT INTO %s SELECT %d + n%s FROM generate_series(1, %d) n"
                .formatted(into, ids - LARGE_LOAD, values, LARGE_LOAD);
    }

    private String row(int id, List<Column> columns) {
        return "(%d%s)".formatted(id, each(columns, column -> value(column.type())));
    }

    private String copyRows(List<Column> columns) {
        StringBuilder rows = new StringBuilder();
        for (int i = rowCount(); i > 0; i--) {
            rows.append(++ids);
            columns.forEach(column -> rows.append('\t')
                    .append(
                            chance(nullPercent)
                                    ? "\\N"
                                    : pick(column.type().samples).replace("\\", "\\\\")));
            rows.append('\n');
        }
        return rows.toString();
    }

    private List<Event> alter(Table table) {
        String start = "ALTER TABLE " + table.name() + " ";
        Column column = pick(table.columns());
        int roll = random.nextInt(100);
        if (roll < 10) {
            return List.of(new Both(start + "RENAME %s TO c%d".formatted(column.name(), names++)));
        }
        if (roll < 16) {
            return List.of(new Both(start + "RENAME TO " + (table.name().equals("t") ? "u" : "t")));
        }
        if (roll < 20) {
            return List.of(new Both(start + "SET SCHEMA " + pick(HistoryRun.SCHEMAS)));
        }
        if (roll < 24) {
            String object = chance(50) ? "TABLE " + table.name() : "COLUMN " + table.name() + "." + column.name();
            return List.of(new Both("COMMENT ON %s IS 'note %d'".formatted(object, roll)));
        }
        if (roll < 34 && table.columns().size() > 1) {
            // A column that the table is partitioned or sorted by cannot go.
            return List.of(
                    new LakeOnly(start + "RESET PARTITIONED BY"),
                    new LakeOnly(start + "RESET SORTED BY"),
                    new Both(start + "DROP " + column.name() + (chance(30) ? ", ADD " + column(column.name()) : "")));
        }
        return List.of(new Both(start + action(column) + (chance(25) ? ", ADD " + newColumn() : "")));
    }

    private String action(Column column) {
        String alter = "ALTER " + column.name() + " ";
        int roll = random.nextInt(100);
        if (roll < 28) {
            return "ADD " + newColumn();
        }
        if (roll < 55) {
            return alter + "TYPE " + pick(column.type().successors()).sql;
        }
        if (roll < 60) {
            return alter
                    + "TYPE %s USING coalesce(%s, %s)"
                            .formatted(column.type().sql, column.name(), literal(column.type()));
        }
        if (roll < 64) {
            return "ALTER id TYPE " + pick(List.of("integer", "bigint", "numeric(12,0)"));
        }
        if (roll < 84) {
            return alter + (chance(75) ? "SET DEFAULT " + literal(column.type()) : "DROP DEFAULT");
        }
        if (roll < 96) {
            return alter + (chance(50) ? "SET NOT NULL" : "DROP NOT NULL");
        }
        return "ADD CHECK (id >= 0)";
    }

    private String newColumn() {
        return column("c" + names++);
    }

    private String column(String name) {
        ColumnType type = pick(types);
        String definition = name + " " + type.sql;
        int roll = random.nextInt(100);
        if (roll < 35) {
            return definition + " DEFAULT " + literal(type) + (roll < 3 ? " NOT NULL" : "");
        }
        return roll < 43 ? definition + " DEFAULT (coalesce(NULL, %s))".formatted(literal(type)) : definition;
    }

    private String layout(Table table) {
        int roll = random.nextInt(100);
        if (roll < 25) {
            return roll < 17 ? "RESET PARTITIONED BY" : "RESET SORTED BY";
        }
        Column column = pick(table.columns());
        if (roll < 42) {
            return "SET SORTED BY (%s%s)".formatted(column.name(), pick(List.of("", " DESC", " DESC NULLS LAST, id")));
        }
        String buckets = "bucket(%d, id)".formatted(random.nextInt(2, 5));
        String key = column.type().isMoment() && chance(60)
                ? "%s(%s)".formatted(pick(List.of("year", "month", "day", "hour")), column.name())
                : chance(35) ? "bucket(%d, %s)".formatted(random.nextInt(2, 5), column.name()) : column.name();
        return "SET PARTITIONED BY (%s)".formatted(roll < 55 ? buckets : roll < 65 ? key + ", " + buckets : key);
    }

    private String query(String table, List<Column> columns) {
        Column column = pick(columns);
        String name = column.name();
        int roll = random.nextInt(100);
        if (roll < 45) {
            return "SELECT id, %s FROM %s WHERE %s ORDER BY id".formatted(name, table, filter(columns));
        }
        if (roll < 60) {
            String extremes = column.type().hasMinimum() ? ", min(%1$s), max(%1$s)".formatted(name) : "";
            return "SELECT count(*), count(%s), min(id), max(id)%s FROM %s".formatted(name, extremes, table);
        }
        if (roll < 80) {
            return "SELECT id, %s FROM %s ORDER BY %s".formatted(name, table, order(column));
        }
        if (roll < 92) {
            String join = pick(List.of("JOIN %s USING (%s)", "WHERE %2$s IN (SELECT %2$s FROM %1$s)"));
            String other = "(SELECT %s AS %s FROM generate_series(1, 1)) k".formatted(literal(column.type()), name);
            return "SELECT id FROM %s %s ORDER BY id".formatted(table, join.formatted(other, name));
        }
        return "SELECT * FROM %s ORDER BY id".formatted(table);
    }

    /**
     * A plain DuckDB misreads its own filter, whoever wrote the lake, if that has a placeholder or certain floats:
     * PlaceholdersIT and FloatFiltersIT show it. So it is asked only what the stored rows and bounds decide.
     */
    private String plainQuery(String table, Column column) {
        if (chance(30)) {
            return "SELECT id FROM %s ORDER BY %s".formatted(table, order(column));
        }
        String filter = column.type().isFloat()
                ? "%s %s 2".formatted(column.name(), pick(List.of("<>", ">", "<")))
                : Stream.generate(() -> test(column))
                        .filter(test -> !test.contains("{"))
                        .findFirst()
                        .orElseThrow();
        return "SELECT id FROM %s WHERE %s ORDER BY id".formatted(table, filter);
    }

    private String order(Column column) {
        return "%s %s NULLS %s, id LIMIT %d"
                .formatted(
                        column.name(),
                        pick(List.of("ASC", "DESC")),
                        pick(List.of("FIRST", "LAST", "LAST")),
                        pick(List.of(1, 1, 3, 50)));
    }

    private String filter(List<Column> columns) {
        int roll = random.nextInt(100);
        if (roll < 25) {
            return roll < 8
                    ? "id = " + random.nextInt(ids + 1)
                    : roll < 16 ? "id IN (" + someIds() + ")" : "id % 3 = 1";
        }
        Column column = pick(columns);
        if (roll < 40) {
            return test(column) + (chance(60) ? " OR " : " AND ") + test(chance(60) ? column : pick(columns));
        }
        return roll < 45 ? "NOT (" + test(column) + ")" : test(column);
    }

    private String test(Column column) {
        ColumnType type = column.type();
        int roll = random.nextInt(100);
        String test;
        if (roll < 18) {
            test = pick(List.of("IS NULL", "IS NOT NULL"));
        } else if (roll < 28) {
            test = "%s (%s, %s)".formatted(pick(List.of("IN", "IN", "NOT IN")), literal(type), literal(type));
        } else if (roll < 34) {
            test = "BETWEEN %s AND %s".formatted(literal(type), literal(type));
        } else if (roll < 42) {
            test = pick(List.of("IS DISTINCT FROM ", "IS NOT DISTINCT FROM ")) + value(type);
        } else {
            test = pick(List.of("= ", "= ", "= ", "<> ", "< ", "<= ", "> ", ">= ")) + literal(type);
        }
        return column.name() + " " + test;
    }

    private String someIds() {
        return list(3, _ -> Integer.toString(random.nextInt(ids + 1)));
    }

    private String value(ColumnType type) {
        return chance(nullPercent) ? "NULL::" + type.sql : literal(type);
    }

    private String literal(ColumnType type) {
        return "'%s'::%s".formatted(pick(type.samples).replace("'", "''"), type.sql);
    }

    private static String each(List<Column> columns, Function<Column, String> item) {
        return columns.stream().map(column -> ", " + item.apply(column)).collect(joining());
    }

    private static String list(int count, Function<Integer, String> item) {
        return Stream.iterate(0, i -> i + 1).limit(count).map(item).collect(joining(", "));
    }

    private boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
