package io.lakegate.worker.procedure;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.catalog.Layouts;
import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Row;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.history.Snapshots;
import io.lakegate.worker.result.Notices;
import io.lakegate.worker.sequence.Counters;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.change.TableRules;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.dml.RuleTranslator;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.gate.Mentions;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import io.lakegate.worker.statement.StatementContext;
import io.lakegate.worker.transaction.SessionConnection;
import io.lakegate.worker.transaction.TableValidator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives a table the rows that it had at a snapshot. That is a new commit, so it can be undone the same way. */
public record RestoreTable(
        StatementContext context, Snapshots snapshots, SharedCatalog catalog, Counters counters, Notices notices) {
    private ProcedureSql sql() {
        return new ProcedureSql(context, StatementKind.RESTORE_TABLE, StatementKind.RESTORE_TABLE_DEFINITION);
    }

    void run(String tableName, String point) {
        SessionConnection engine = context.engine();
        List<String> name = ProcedureSql.tableName(tableName);
        long snapshot = snapshots.resolve(point, engine.settings().style());
        Snapshots.Relation then = snapshots
                .find(snapshot, name.size() == 2 ? name.subList(0, 1) : engine.searchedSchemas(), name.getLast())
                .orElseThrow(() -> SqlState.UNDEFINED_TABLE.error(
                        "relation \"%s\" does not exist at snapshot %d", tableName, snapshot));
        if (then.isView()) {
            throw SqlState.WRONG_OBJECT_TYPE.error("\"%s\" is a view, not a table", tableName);
        }
        Sql table = sql().inLake(then.schema(), then.name());
        Sql oldRows = Sql.of("FROM $1 AT (VERSION => $2)", table, Sql.number(snapshot));
        Analysis replacing = Analysis.ofWrite(
                StatementKind.RESTORE_TABLE, new RelationName(then.schema(), then.name()), Write.Mode.REPLACE);
        while (context.transaction().definitionLocks().lockNamed(replacing)) {
            // The name may now be that of another table.
        }
        Catalog present = engine.catalog().refresh(context.transaction().hasStarted());
        engine.catalog().check(Mentions.in(Lexer.statement(oldRows.text())));
        Catalog past = new Catalog(
                present.rights(), present.path(), catalog.at(snapshot), present.sizes(), present.enforcesKeys());
        Relation old = past.relation(List.of(then.schema(), then.name()))
                .orElseThrow(() -> SqlState.INSUFFICIENT_PRIVILEGE.error("\"%s\" is no user's table", tableName));
        RestoredRules rules = new RestoredRules(sql(), counters, notices, old, past, present);
        rules.requireSameLabels();
        Rows oldColumns = engine.aside(connection -> connection.query("DESCRIBE $1", oldRows));

        boolean exists = exists(then);
        Map<String, Sql> converted = exists ? converted(old) : Map.of();
        if (exists) {
            requireSameColumns(
                    tableName, snapshot, oldColumns, sql().query("DESCRIBE FROM $1", table), converted.keySet());
        } else {
            create(old, oldColumns, snapshot);
            rules.restore();
        }
        List<Relation> restored = locked(then, exists);
        context.triggers().unseen().around(restored, StatementKind.RESTORE_TABLE, _ -> false, () -> {
            if (exists) {
                sql().write("DELETE FROM $1", table);
            }
            Sql values = Sql.list(
                    old.columnNames(),
                    column -> Sql.of("$1 AS $2", converted.getOrDefault(column, Sql.name(column)), Sql.name(column)));
            sql().write("INSERT INTO $1 BY NAME SELECT $2 FROM $3", table, values, copied(oldRows));
            return table;
        });
        new TableValidator(context.transaction(), context.environment())
                .validate(new RelationName(then.schema(), then.name()));
    }

    /** The old values of the columns that have the same type for clients now, but that DuckDB holds in another way. */
    private Map<String, Sql> converted(Relation old) {
        Map<String, Sql> values = new HashMap<>();
        context.environment().table(List.of(old.schema(), old.name())).ifPresent(table -> {
            for (Attribute then : old.columns()) {
                SqlType type = then.type();
                table.column(then.name())
                        .filter(now -> now.type().isPlainNumeric() || now.type().isHeldAsText())
                        .filter(now -> now.type().onWire().equals(type.onWire())
                                && now.type().dimensions() == type.dimensions()
                                && !now.type().equals(type))
                        .map(now -> RuleTranslator.of(context.environment(), table)
                                .stored(Value.ofColumn(Sql.name(now.name()), type), now))
                        .ifPresent(value -> values.put(then.name(), value.sql()));
            }
        });
        return values;
    }

    /** The table, once no foreign key of its can be missed. If it is new, the writers of its parents know none yet. */
    private List<Relation> locked(Snapshots.Relation name, boolean existed) {
        Supplier<List<Relation>> table = () -> context.environment().table(List.of(name.schema(), name.name())).stream()
                .toList();
        for (Relation found : table.get()) {
            List<Relation> tables = existed
                    ? List.of(found)
                    : TableRules.foreignKeys(found, context.environment().constraints()).stream()
                            .map(end -> end.key().parent())
                            .toList();
            tables.forEach(each -> context.transaction().locks().lockTable(each, LockMode.SHARE_ROW_EXCLUSIVE));
        }
        return table.get();
    }

    /**
     * Within the session's transaction, DuckLake would lay that transaction's changes over the old rows. So another
     * connection copies them to a database of their own, which spills to disk if it must. Returns the copy's name.
     */
    private Sql copied(Sql oldRows) {
        Sql database = Sql.name("__restore_" + UUID.randomUUID());
        context.transaction().atEnd(() -> {
            try (Connection connection = context.lake().database().connect()) {
                connection.execute("DETACH DATABASE IF EXISTS $1", database);
            }
        });
        return context.engine().aside(connection -> {
            connection.execute("ATTACH ':memory:' AS $1 (HIDDEN true)", database);
            Sql copy = Sql.of("$1.main.old_rows", database);
            connection.count(Sql.of("CREATE TABLE $1 AS $2", copy, oldRows));
            return copy;
        });
    }

    private boolean exists(Snapshots.Relation table) {
        Sql schema = Sql.literal(table.schema());
        return sql().query("""
                SELECT table_name FROM duckdb_tables()
                WHERE database_name = $1 AND lower(schema_name) = lower($2) AND lower(table_name) = lower($3)""", Sql.literal(sql().alias()), schema, Sql.literal(table.name()))
                .exists();
    }

    private static void requireSameColumns(
            String tableName, long snapshot, Rows old, Rows present, Set<String> converted) {
        Function<Row, String> text =
                column -> (converted.contains(column.text(0)) ? Sql.name(column.text(0)) : nameAndType(column)).text();
        List<String> then = old.map(text);
        List<String> now = present.map(text);
        if (!Set.copyOf(then).equals(Set.copyOf(now))) {
            throw SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE
                    .error("the columns of \"%s\" have changed since snapshot %d", tableName, snapshot)
                    .withDetail("They were %s, and are %s.".formatted(then, now))
                    .withHint("To get the old columns back too, drop or rename the table and then restore it. To keep"
                            + " the new ones, use INSERT with SELECT ... AT (VERSION => %d).".formatted(snapshot));
        }
    }

    private static Sql nameAndType(Row column) {
        return Sql.of("$1 $2", Sql.name(column.text(0)), Sql.verbatim(column.text(1)));
    }

    /** DESCRIBE gives a name, a type, whether NULL is allowed, a key and a default. */
    private static Sql definition(Row column) {
        boolean hasDefault = !column.isNull(4) && !column.text(4).equals("NULL");
        Sql fallback = hasDefault ? Sql.of(" DEFAULT $1", Sql.verbatim(column.text(4))) : Sql.empty();
        return Sql.concat(nameAndType(column), Sql.of(column.text(2).equals("NO") ? " NOT NULL" : ""), fallback);
    }

    private void create(Relation table, Rows columns, long snapshot) {
        Sql name = sql().inLake(table.schema(), table.name());
        context.transaction().changesSchemas();
        sql().define("CREATE SCHEMA IF NOT EXISTS $1", sql().inLake(table.schema()));
        sql().define("CREATE TABLE $1 ($2)", name, Sql.list(columns, RestoreTable::definition));
        for (Sql clause : Layouts.clausesAt(table, context.lake().metadata(), snapshot)) {
            sql().define("ALTER TABLE $1 $2", name, clause);
        }
        comment(Sql.of("TABLE $1", name), table.comment());
        table.columns()
                .forEach(column -> comment(Sql.of("COLUMN $1.$2", name, Sql.name(column.name())), column.comment()));
        notices.tell(
                "table \"%s.%s\" no longer existed, and is created again".formatted(table.schema(), table.name()),
                "It is as it was, but for its options and the foreign keys of other tables.");
    }

    private void comment(Sql object, @Nullable String text) {
        if (text != null) {
            sql().define("COMMENT ON $1 IS $2", object, Sql.literal(text));
        }
    }
}
