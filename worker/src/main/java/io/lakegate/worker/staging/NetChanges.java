package io.lakegate.worker.staging;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Vector;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowChange.Action;
import io.lakegate.worker.sql.change.RowKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What the write sets of one or more transactions come to for one table. Their locks keep them off each other's rows.
 *
 * <p>A row is found again by its id, wherever a merge has moved it. Its hash shows that no writer outside Lakegate has
 * changed it meanwhile.
 */
public final class NetChanges implements AutoCloseable {
    private static final Sql CHOSEN = Sql.name("_chosen");

    private final StagedRows staged;
    private final boolean hasPlacedRows;
    private final boolean assignsKeys;
    private final Map<Action, Long> counts = new EnumMap<>(Action.class);
    private final long checkedAt;
    private boolean hasHints;

    /** The changes are all of one table. */
    public NetChanges(Connection connection, RowBuffers buffers, List<TableChanges> all) {
        ChangedTable target = all.stream()
                .map(TableChanges::target)
                .reduce(ChangedTable::withKeysOf)
                .orElseThrow();
        hasPlacedRows = all.stream().anyMatch(TableChanges::hasPlacedRows);
        assignsKeys = all.stream().anyMatch(TableChanges::assignsKeys);
        checkedAt = all.stream().mapToLong(TableChanges::checkedAt).min().orElseThrow();
        Set<String> settled = all.stream().flatMap(TableChanges::settledKeys).collect(Collectors.toSet());
        RowChange change = new RowChange(target, "", Set.of(Action.values()), List.of(), settled);
        List<Sql> queries =
                all.stream().flatMap(changes -> queries(changes).stream()).toList();
        staged = new StagedRows(change, buffers.fill(connection, Sql.join(" UNION ALL ", queries)));
        count();
    }

    /** Each gives an action, an id, a hash, a hint and the table's columns. */
    private static List<Sql> queries(TableChanges changes) {
        List<Sql> queries = new ArrayList<>();
        Sql rest = Sql.list(List.of(Locator.ID, Locator.HASH, TableChanges.HINT, changes.columns()));
        changes.lastEntries().ifPresent(entries -> {
            Sql action = Sql.of(
                    "CASE WHEN $1 THEN $2 WHEN $3 THEN $4 ELSE $5 END",
                    TableChanges.DELETED,
                    Action.DELETE,
                    RowKind.NUMBERED.has(Locator.ID),
                    Action.UPDATE,
                    Action.INSERT);
            Sql remains = Sql.of("NOT ($1 AND $2)", TableChanges.DELETED, RowKind.PENDING.has(Locator.ID));
            queries.add(
                    Sql.of("SELECT $1 AS $2, $3 FROM ($4) WHERE $5", action, RowChange.ACTION, rest, entries, remains));
            if (changes.hasPlacedRows()) {
                queries.add(Sql.of(
                        "SELECT $1, $2 FROM ($3) WHERE NOT $4 AND $5",
                        Action.DELETE,
                        rest,
                        entries,
                        TableChanges.DELETED,
                        RowKind.PLACED.has(Locator.ID)));
            }
        });
        Sql inserted = Sql.of(
                "$1 AS $2, $3, NULL AS $4, NULL AS $5",
                Action.INSERT,
                RowChange.ACTION,
                Locator.ID,
                Locator.HASH,
                TableChanges.HINT);
        changes.unchangedInserts()
                .forEach(rows -> queries.add(Sql.of("SELECT $1, $2 FROM ($3)", inserted, changes.columns(), rows)));
        return queries;
    }

    private void count() {
        hasHints = true;
        staged.rows().forEachInMemory(chunk -> {
            Vector actions = chunk.column(0);
            Vector hints = chunk.column(3);
            for (int row = 0; row < chunk.size(); row++) {
                Action action = Action.valueOf(actions.getString(row));
                counts.merge(action, 1L, Long::sum);
                hasHints &= action == Action.INSERT || !hints.isNull(row);
            }
        });
    }

    /** They have {@link RowChange#ACTION}, and the table's columns. */
    public StagedRows rows() {
        return staged;
    }

    public long checkedAt() {
        return checkedAt;
    }

    public boolean removesRows() {
        return counts.containsKey(Action.DELETE) || counts.containsKey(Action.UPDATE);
    }

    /** Whether a row may have a key that the table did not have before. */
    public boolean takesKeys() {
        return staged.target().hasSharedKeys() && (assignsKeys || counts.containsKey(Action.INSERT));
    }

    public void apply(Connection connection) {
        counts.forEach((action, expected) -> {
            if (connection.quickQuery(statement(action)).number().orElseThrow().longValue() != expected) {
                throw CommitChecks.tryAgain("A writer outside Lakegate has changed the same rows of \"%s\"."
                        .formatted(staged.target().table().name()));
            }
        });
    }

    private Sql statement(Action action) {
        Relation table = staged.target().table();
        Sql chosen = Sql.of("SELECT * FROM ($1) WHERE $2 = $3", staged.rows().query(), RowChange.ACTION, action);
        Sql target = Sql.of("$1 AS $2", staged.target().sql(), ChangedTable.ROW);
        return switch (action) {
            case INSERT -> staged.insertion(chosen);
            case DELETE -> Sql.of("DELETE FROM $1 USING ($2) AS $3 WHERE $4", target, chosen, CHOSEN, matches(table));
            case UPDATE -> {
                Sql values = Sql.list(table.columnNames(), name -> Sql.of("$1 = $2.$1", Sql.name(name), CHOSEN));
                yield Sql.of(
                        "UPDATE $1 SET $2 FROM ($3) AS $4 WHERE $5", target, values, chosen, CHOSEN, matches(table));
            }
        };
    }

    private Sql matches(Relation table) {
        Sql same = Sql.of(
                "$1 = $3.$4 AND $2 = $3.$5",
                TableChanges.idOf(table, hasPlacedRows),
                Locator.of(table, ChangedTable.ROW).hash(),
                CHOSEN,
                Locator.ID,
                Locator.HASH);
        return TableChanges.hint(table)
                .filter(_ -> hasHints)
                .map(column -> Sql.of(
                        "$1 AND $2.$3 = $4.$5", same, ChangedTable.ROW, Sql.name(column), CHOSEN, TableChanges.HINT))
                .orElse(same);
    }

    @Override
    public void close() {
        staged.rows().close();
    }
}
