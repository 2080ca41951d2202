package io.lakegate.worker.procedure;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.catalog.Layouts;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.Prepared;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.Mentions;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.transaction.SessionEngine;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Gives a table the rows that it had at a snapshot. That is a new commit, so it can be undone the same way. */
record RestoreTable(ProcedureContext context) {
    void run(String tableName, String point) {
        SessionEngine engine = context.engine();
        Snapshots snapshots = engine.shared().snapshots();
        List<String> name = ProcedureContext.tableName(tableName);
        long snapshot = snapshots.resolve(point, engine.settings().style());
        Snapshots.Relation then = snapshots
                .find(snapshot, name.size() == 2 ? name.subList(0, 1) : engine.searchedSchemas(), name.getLast())
                .orElseThrow(() -> new SqlException(
                        SqlState.UNDEFINED_TABLE,
                        "relation \"%s\" does not exist at snapshot %d".formatted(tableName, snapshot)));
        if (then.isView()) {
            throw new SqlException(SqlState.WRONG_OBJECT_TYPE, "\"%s\" is a view, not a table".formatted(tableName));
        }
        String table = context.inLake(then.schema(), then.name());
        String oldRows = "FROM %s AT (VERSION => %d)".formatted(table, snapshot);
        Catalog present = engine.catalog().refresh(context.transaction().hasStarted());
        engine.catalog().check(Mentions.in(Lexer.statements(oldRows).getFirst()));
        Catalog past = new Catalog(
                present.database(),
                present.user(),
                present.role(),
                present.path(),
                engine.shared().catalog().at(snapshot),
                present.sizes(),
                present.enforcesKeys());
        Relation old = past.relation(List.of(then.schema(), then.name()))
                .orElseThrow(() -> new SqlException(
                        SqlState.INSUFFICIENT_PRIVILEGE, "\"%s\" is no user's table".formatted(tableName)));
        RestoredRules rules = new RestoredRules(context, old, past, present);
        rules.requireSameLabels();
        List<List<@Nullable String>> oldColumns = engine.aside(connection -> connection.rows("DESCRIBE " + oldRows));

        if (exists(then)) {
            requireSameColumns(tableName, snapshot, oldColumns, context.rows("DESCRIBE FROM " + table));
            context.run(Effect.CHANGES_ROWS, "DELETE FROM " + table);
        } else {
            create(old, oldColumns, snapshot);
            rules.restore();
        }
        context.run(Effect.CHANGES_ROWS, "INSERT INTO %s BY NAME FROM %s".formatted(table, stage(oldRows)));
        context.transaction().writeBuffer().validate(List.of(then.schema(), then.name()));
    }

    /**
     * Within the session's transaction, DuckLake would lay that transaction's changes over the old rows. So another
     * connection copies them to a database of their own, which spills to disk if it must. Returns the copy's name.
     */
    private String stage(String oldRows) {
        String database = identifier("__restore_" + UUID.randomUUID());
        Database engine = context.engine().shared().lake().database();
        context.transaction().atEnd(() -> {
            try (Connection connection = engine.connect()) {
                connection.execute("DETACH DATABASE IF EXISTS " + database);
            }
        });
        return context.engine().aside(connection -> {
            connection.execute("ATTACH ':memory:' AS " + database + " (HIDDEN true)");
            String copy = database + ".main.old_rows";
            try (Prepared statement = connection.prepare("CREATE TABLE " + copy + " AS " + oldRows)) {
                statement.start().close();
            }
            return copy;
        });
    }

    private boolean exists(Snapshots.Relation table) {
        return !context.rows("""
                SELECT table_name FROM duckdb_tables()
                WHERE database_name = $1 AND lower(schema_name) = lower($2) AND lower(table_name) = lower($3)""", context.alias(), table.schema(), table.name()).isEmpty();
    }

    private static void requireSameColumns(
            String tableName, long snapshot, List<List<@Nullable String>> then, List<List<@Nullable String>> now) {
        if (!Set.copyOf(namesAndTypes(then)).equals(Set.copyOf(namesAndTypes(now)))) {
            throw new SqlException(
                            SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                            "the columns of \"%s\" have changed since snapshot %d".formatted(tableName, snapshot))
                    .withDetail("They were %s, and are %s.".formatted(namesAndTypes(then), namesAndTypes(now)))
                    .withHint("To get the old columns back too, drop or rename the table and then restore it. To keep"
                            + " the new ones, use INSERT with SELECT ... AT (VERSION => %d).".formatted(snapshot));
        }
    }

    private static List<String> namesAndTypes(List<List<@Nullable String>> described) {
        return described.stream().map(RestoreTable::nameAndType).toList();
    }

    private static String nameAndType(List<@Nullable String> column) {
        return identifier(requireNonNull(column.get(0))) + " " + column.get(1);
    }

    /** DESCRIBE gives a name, a type, whether NULL is allowed, a key and a default. */
    private static String definition(List<@Nullable String> column) {
        String fallback = column.get(4);
        return nameAndType(column)
                + ("NO".equals(column.get(2)) ? " NOT NULL" : "")
                + (fallback == null || fallback.equals("NULL") ? "" : " DEFAULT " + fallback);
    }

    private void create(Relation table, List<List<@Nullable String>> columns, long snapshot) {
        String name = context.inLake(table.schema(), table.name());
        context.transaction().changesSchemas();
        context.run(Effect.CHANGES_SCHEMA, "CREATE SCHEMA IF NOT EXISTS " + context.inLake(table.schema()));
        context.run(
                Effect.CHANGES_SCHEMA,
                "CREATE TABLE " + name
                        + columns.stream().map(RestoreTable::definition).collect(joining(", ", " (", ")")));
        for (Sql clause :
                Layouts.clausesAt(table, context.engine().shared().lake().metadata(), snapshot)) {
            context.run(Effect.CHANGES_SCHEMA, "ALTER TABLE %s %s".formatted(name, clause.text()));
        }
        comment("TABLE " + name, table.comment());
        table.columns()
                .forEach(column -> comment("COLUMN " + name + "." + identifier(column.name()), column.comment()));
        context.notice(new SqlException(
                        SqlState.SUCCESSFUL_COMPLETION,
                        "table \"%s.%s\" no longer existed, and is created again"
                                .formatted(table.schema(), table.name()))
                .withDetail("It is as it was, but for its options and the foreign keys of other tables."));
    }

    private void comment(String object, @Nullable String text) {
        if (text != null) {
            context.run(Effect.CHANGES_SCHEMA, "COMMENT ON %s IS %s".formatted(object, literal(text)));
        }
    }
}
