package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Span;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * PARTITIONED BY and SORTED BY. The table is copied where DuckLake would go wrong in place:
 *
 * <ul>
 *   <li>It looks a value up in its bucket alone, even among files that are older than the buckets
 *       (duckdb/ducklake#1414).
 *   <li>It crashes at a write that follows RESET PARTITIONED BY in a transaction.
 *   <li>It commits only a transaction's last partitioning, though files may have been written under an earlier one.
 *   <li>It finds a sort key in older files by its present position, and then cannot merge or rewrite them.
 *   <li>It ignores these clauses in CREATE TABLE.
 * </ul>
 */
final class Partitions {
    private static final String PARTITIONED = "partitioned";
    private static final Set<String> KINDS = Set.of(PARTITIONED, "sorted");
    private static final Set<String> RESHAPING = Set.of("add", "drop", "rename");
    private static final Pattern UNHASHABLE = Pattern.compile(
            "(?i)\\[|^(INTERVAL|STRUCT|MAP|VARIANT|HUGEINT|U[A-Z]*INT|(DECIMAL|NUMERIC)\\((19|[23][0-9]))");

    private Partitions() {}

    /** Whether an action of ALTER TABLE sets or resets either. */
    static boolean isAction(String action) {
        return !kind(action).isEmpty();
    }

    /** For a later stage. The record is left to the caller. */
    static void alter(DdlContext ddl, Relation table, Sql change) {
        String action = change.text();
        QualifiedName target = ddl.qualify(table);
        requireTextualKeys(table, action);
        if (target.isTemporary() || isRightInPlace(ddl, table, action)) {
            if (!bucketed(action).isEmpty()) {
                ddl.layout(table).columns().forEach(column -> requireHashable(action, column.name(), column.type()));
                TableRewrites.requireNoWriters(ddl, table);
            }
            ddl.add("ALTER TABLE $1 $2", target, change);
        } else {
            copy(ddl, table, List.of(action));
        }
    }

    /** @param clauses those of the CREATE TABLE that makes the table under this name */
    static void created(DdlContext ddl, QualifiedName target, List<Span> clauses) {
        if (clauses.isEmpty()) {
            return;
        }
        if (target.isTemporary()) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error("a temporary table cannot be partitioned or sorted");
        }
        List<Sql> changes = clauses.stream()
                .map(clause -> Sql.of("SET $1", ddl.context().plainCopy(clause)).detached())
                .toList();
        List<String> actions = changes.stream().map(Sql::text).toList();
        ddl.then(target, (next, table) -> {
            if (next.finds("FROM $1", target)) {
                actions.forEach(action -> requireTextualKeys(table, action));
                copy(next, table, actions);
            } else {
                changes.forEach(change -> alter(next, table, change));
            }
        });
    }

    private static boolean isRightInPlace(DdlContext ddl, Relation table, String action) {
        if (kind(action).equals(PARTITIONED)) {
            if (table.changes().stream().anyMatch(change -> kind(change).equals(PARTITIONED))) {
                return false;
            }
            if (isReset(action)) {
                return ddl.environment().isAutocommit()
                        || ddl.layout(table).clauses().stream()
                                .noneMatch(clause -> kind(clause).equals(PARTITIONED));
            }
            return bucketed(action).isEmpty() || !ddl.finds("FROM $1", ddl.qualify(table));
        }
        boolean reshaped = table.changes().stream()
                .anyMatch(change -> TokenCursor.of(change).atWord(RESHAPING));
        return isReset(action)
                || !(reshaped || names(action, ddl.layout(table).moved().get()));
    }

    /** Adds a stage, to follow the statement that drops this column. */
    static void afterDrop(DdlContext ddl, Relation table, String column) {
        QualifiedName target = ddl.qualify(table);
        List<String> later = table.columnNames().stream()
                .dropWhile(name -> !name.equalsIgnoreCase(column))
                .toList();
        if (!target.isTemporary()
                && ddl.layout(table).clauses().stream()
                        .anyMatch(clause -> !kind(clause).equals(PARTITIONED) && names(clause, later))) {
            TableRewrites.copyLater(ddl, target);
        }
    }

    private static boolean names(String action, Collection<String> columns) {
        return columns.stream().map(Lexer::fold).anyMatch(TableRewrites.words(action)::contains);
    }

    private static void copy(DdlContext ddl, Relation table, List<String> actions) {
        Layout layout = ddl.layout(table);
        List<String> clauses = new ArrayList<>(layout.clauses());
        for (String action : actions) {
            clauses.removeIf(clause -> kind(clause).equals(kind(action)));
            if (!isReset(action)) {
                clauses.add(action);
            }
        }
        TableRewrites.copy(ddl, table, ddl.qualify(table), Map.of(), new Layout(layout.columns(), clauses, List::of));
    }

    /** DuckDB takes the bytes of a partition's value for UTF-8, and fails the write if they are not. */
    private static void requireTextualKeys(Relation table, String action) {
        for (Attribute column : table.columns()) {
            if (column.type().is(BaseType.BYTEA)
                    && kind(action).equals(PARTITIONED)
                    && names(action, List.of(column.name()))
                    && !bucketed(action).contains(Lexer.fold(column.name()))) {
                throw SqlState.FEATURE_NOT_SUPPORTED
                        .error("a table cannot be partitioned by the bytea column \"%s\"", column.name())
                        .withHint("Partition it by bucket(n, column).");
            }
        }
    }

    /** DuckLake would hash another row's value or crash, and equal intervals would fall into different buckets. */
    static void requireHashable(String action, String column, String type) {
        if (bucketed(action).contains(Lexer.fold(column))
                && UNHASHABLE.matcher(type).find()) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("column \"%s\" cannot be partitioned into buckets, because its type is %s", column, type)
                    .withHint("Partition the table by another column, or RESET PARTITIONED BY.");
        }
    }

    /** The names of the columns in bucket(n, column), in lower case. */
    private static List<String> bucketed(String action) {
        List<String> columns = new ArrayList<>();
        for (TokenCursor in = TokenCursor.of(action); !in.atEnd(); ) {
            if (in.next().value().equalsIgnoreCase("bucket") && in.accept("(")) {
                while (!in.atEnd() && !in.accept(",")) {
                    in.next();
                }
                columns.add(Lexer.fold(in.peek().value()));
            }
        }
        return columns;
    }

    /** Empty for any other action. */
    private static String kind(String action) {
        TokenCursor in = TokenCursor.of(action);
        boolean changes = in.accept("set") || in.accept("reset");
        return changes && in.atWord(KINDS) && in.peek(1).is("by") ? in.peek().value() : "";
    }

    private static boolean isReset(String action) {
        return TokenCursor.of(action).at("reset");
    }
}
