package io.lakegate.worker.sql.ddl;

import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.remedy.ParquetValues;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes a table again with the same rows, for the changes that DuckLake cannot make in place. */
final class TableRewrites {
    private static final String ASIDE = "_lakegate_copy_";

    /** A column's new type and default, and its value in terms of the old row. */
    record Replacement(Sql type, @Nullable Sql fallback, Value value) {}

    private TableRewrites() {}

    /** The values see the old table under its own name. The record is left to the caller. */
    static void copy(DdlContext ddl, Relation table, QualifiedName to, Map<String, Replacement> replaced) {
        copy(ddl, table, to, replaced, ddl.layout(table));
    }

    static void copy(
            DdlContext ddl, Relation table, QualifiedName to, Map<String, Replacement> replaced, Layout layout) {
        QualifiedName from = ddl.qualify(table);
        requireUnchanged(ddl, table);
        QualifiedName made = to;
        if (from.schema().equals(to.schema()) && from.name().equalsIgnoreCase(to.name())) {
            QualifiedName aside = from.named(ASIDE + from.name());
            // The old one steps aside if it can, because a table's folder keeps the name that it was created with.
            if (Renames.isSafeToRename(table)) {
                ddl.add("ALTER TABLE $1 RENAME TO $2", from, Sql.name(aside.name()));
                from = aside;
            } else {
                made = aside;
            }
        }
        List<Sql> definitions = new ArrayList<>();
        List<Sql> values = new ArrayList<>();
        List<Sql> gaps = new ArrayList<>();
        for (Layout.Column column : layout.columns()) {
            // A column keeps its number, so one that was dropped is made and dropped again.
            while (definitions.size() + 1 < table.requireColumn(column.name()).number()) {
                gaps.add(Sql.name(ASIDE + definitions.size()));
                definitions.add(Sql.of("$1 BOOLEAN", gaps.getLast()));
            }
            Sql name = Sql.name(column.name());
            Replacement kept = new Replacement(column.typeSql(), column.fallback(), Value.of(name, SqlType.OPAQUE));
            Replacement replacement = replaced.getOrDefault(column.name(), kept);
            Sql type = replacement.type();
            layout.clauses().forEach(clause -> Partitions.requireHashable(clause, column.name(), type.text()));
            Sql fallback = replacement.fallback() == null ? Sql.empty() : Sql.of(" DEFAULT $1", replacement.fallback());
            // A new numeric column whose point is moved has yet to be filled, and its record goes on requiring values.
            boolean isUnfilled = replacement.value().type().isPlainNumeric()
                    && table.declared().column(column.name()).notNull();
            Sql notNull = Sql.of(table.requireColumn(column.name()).notNull() && !isUnfilled ? " NOT NULL" : "");
            definitions.add(Sql.of("$1 $2$3$4", name, type, fallback, notNull));
            Value value = replacement.value();
            boolean unchecked =
                    replaced.containsKey(column.name()) && value.type().isOpaque() && !to.isTemporary();
            values.add(
                    unchecked ? ParquetValues.ofColumn(ddl.typing(), value.sql(), ddl.spelledOut(type)) : value.sql());
        }
        ddl.add("CREATE $1 ($2)", made.created("TABLE"), Sql.list(definitions));
        for (Sql gap : gaps) {
            ddl.add("ALTER TABLE $1 DROP COLUMN $2", made, gap);
        }
        for (String clause : layout.clauses()) {
            ddl.add("ALTER TABLE $1 $2", made, Sql.verbatim(clause));
        }
        ddl.add("INSERT INTO $1 SELECT $2 FROM $3 AS $4", made, Sql.list(values), from, Sql.name(table.name()));
        ddl.add("DROP TABLE $1", from);
        if (!made.equals(to)) {
            ddl.add("ALTER TABLE $1 RENAME TO $2", made, Sql.name(to.name()));
        }
        ddl.copyComment(table, to);
        table.columns().stream()
                .filter(column -> column.comment() != null)
                .forEach(column -> ddl.commentOnColumn(to, column.name(), column.comment()));
    }

    /** Adds a stage that copies the table which is then under this name, as it is. */
    static void copyLater(DdlContext ddl, QualifiedName target) {
        ddl.then(target, (next, table) -> {
            copy(next, table, target, Map.of());
            next.script().keep(target.record(), next.declarations(table));
        });
    }

    /**
     * Adds a stage, to follow ADD COLUMN. If the column is nested and the transaction has inlined rows in the table,
     * DuckLake would invalidate the database at its next inlined insert.
     */
    static void renewInlinedRows(DdlContext ddl, QualifiedName target) {
        if (target.isTemporary() || ddl.environment().isAutocommit()) {
            return;
        }
        ddl.then(target, (next, table) -> {
            SqlType added = table.columns().getLast().type();
            if ((added.isArray() || added.isOpaque())
                    && next.finds(
                            "FROM $1 WHERE CAST(filename AS VARCHAR) = '__ducklake_inlined_transaction_local_data'",
                            target)) {
                copyLater(next, target);
            }
        });
    }

    /**
     * Adds a stage, to follow DROP COLUMN. DuckLake keeps no trace of a column that one transaction has added and dropped.
     * The next new column gets its id, and so the values that were written to it.
     */
    static void afterDropping(DdlContext ddl, Relation table, String column) {
        List<Set<String>> changes =
                table.changes().stream().map(TableRewrites::words).toList();
        if (table.origin() == Relation.Origin.LAKE
                && changes.stream()
                        .dropWhile(change -> !change.contains("add"))
                        .anyMatch(change -> change.contains(Lexer.fold(column))
                                && (change.contains("add") || change.contains("rename")))) {
            copyLater(ddl, ddl.qualify(table));
        }
    }

    /** Older rows stand for a struct's new field by its default, which DuckLake forgets when the field is renamed. */
    static void afterAdding(DdlContext ddl, QualifiedName target, String action) {
        TokenCursor in = TokenCursor.of(action);
        if (in.accept("add") && words(action).contains("default") && !target.isTemporary()) {
            in.accept("column");
            in.accept("if", "not", "exists");
            if (in.peek(1).is(".")) {
                copyLater(ddl, target);
            }
        }
    }

    /**
     * Whether an action of ALTER TABLE names a list, struct or map that this transaction has added. DuckLake would then
     * commit that column without its parts, after which no table of the lake can be read.
     */
    static boolean touchesNewNested(Relation table, String action) {
        Set<String> named = words(action);
        return table.origin() == Relation.Origin.LAKE
                && table.columns().stream()
                        .filter(column ->
                                column.type().isArray() || column.type().isOpaque())
                        .map(column -> Lexer.fold(column.name()))
                        .filter(named::contains)
                        .anyMatch(name -> table.changes().stream()
                                .anyMatch(change -> words(change).containsAll(List.of("add", name))));
    }

    /** In lower case. */
    static Set<String> words(String sql) {
        return Lexer.statement(sql).tokens().stream()
                .map(token -> Lexer.fold(token.value()))
                .collect(Collectors.toSet());
    }

    /**
     * Rows that another transaction commits after this one's snapshot would be left behind, or go unchecked. The lock
     * does not hold for a plain DuckDB, and does not move the snapshot of a transaction that keeps its own.
     */
    static void requireUnchanged(DdlContext ddl, Relation table) {
        if (!Oids.isOfSession(table.oid())) {
            ddl.locks().relation(table, LockMode.SHARE);
            ddl.environment().requireUnchanged(table.oid());
        }
    }

    /** Also fails the writers that are under way and commit later, which DuckLake does if the table was altered. */
    static void requireNoWriters(DdlContext ddl, Relation table) {
        requireUnchanged(ddl, table);
        if (!Oids.isOfSession(table.oid()) && table.changes().isEmpty()) {
            ddl.comment(table, ddl.qualify(table), table.comment());
        }
    }
}
