package io.lakegate.worker.staging;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.lock.Ranges;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.change.Locator;
import io.lakegate.worker.sql.change.RowChange;
import io.lakegate.worker.sql.change.RowKind;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One table's part of a write set: row changes that DuckDB does not have yet. The buffers only grow, and this says how
 * much of each counts, so an earlier value of it stands for a savepoint.
 *
 * @param target has the keys that the changes may break
 * @param inserts the rows of statements that only insert, with a buffer for each list of columns
 * @param log the rows of all other statements, in order. Each has its id, whether it is deleted, and the hash and the
 *     {@linkplain #hint hint} of the version that it replaces
 * @param touched the ids of the rows that the log replaces
 * @param repeats whether the log may have an id twice
 * @param assignsKeys whether an update may have given a row another key
 * @param checkedAt the first snapshot in which keys were found to be free, or {@link #UNCHECKED}
 */
public record TableChanges(
        ChangedTable target,
        List<Part> inserts,
        Optional<Part> log,
        Ranges touched,
        boolean repeats,
        boolean assignsKeys,
        long checkedAt) {
    public static final long UNCHECKED = -1;
    public static final long MOST_BYTES = 40L << 20;

    static final Sql DELETED = Sql.name("@deleted");
    static final Sql HINT = Sql.name("@hint");
    private static final long IDS_OF_A_PART = 1L << 40;
    private static final Set<BaseType> HINTING = Set.of(
            BaseType.INT2, BaseType.INT4, BaseType.INT8, BaseType.TEXT, BaseType.VARCHAR, BaseType.UUID, BaseType.DATE);

    /** DuckLake's hidden columns, with their values for a row that is in no file yet. */
    private static final Map<String, Sql> HIDDEN = Map.of(
            "rowid", Locator.ID,
            "file_row_number", Locator.ID,
            "filename", Sql.of("''"),
            "file_index", Sql.of("CAST(NULL AS UBIGINT)"),
            "snapshot_id", Sql.of("CAST(NULL AS BIGINT)"));

    /** The first rows of a buffer. */
    public record Part(StagedRows staged, long size) {
        private Part(StagedRows staged) {
            this(staged, staged.rows().size());
        }

        private Sql query() {
            Sql all = staged.rows().query();
            return size == staged.rows().size() ? all : Sql.of("$1 LIMIT $2", all, Sql.number(size));
        }

        /** Without what a savepoint has taken back. No later value of the changes may be in use. */
        public StagedRows trimmed() {
            staged.rows().truncate(size);
            return staged;
        }

        private Part with(RowBuffer more) {
            trimmed().rows().addAll(more);
            return new Part(staged);
        }
    }

    public static TableChanges none(ChangedTable table, long checkedAt) {
        ChangedTable keyless = new ChangedTable(table.table(), table.sql(), List.of(), List.of(), table.rowText());
        return new TableChanges(keyless, List.of(), Optional.empty(), Ranges.of(), false, false, checkedAt);
    }

    public Relation table() {
        return target.table();
    }

    public List<RowBuffer> buffers() {
        return Stream.concat(inserts.stream(), log.stream())
                .map(part -> part.staged().rows())
                .toList();
    }

    /** Those that ON CONFLICT has looked for. */
    Stream<String> settledKeys() {
        return Stream.concat(inserts.stream(), log.stream()).flatMap(part -> part.staged().change().settled().stream());
    }

    public long bytes() {
        return buffers().stream().mapToLong(RowBuffer::bytes).sum();
    }

    /** Whether they replace rows that others can see. */
    public boolean removesRows() {
        return touched.overlaps(Ranges.between(0, RowKind.WRITTEN.first() - 1)) || hasPlacedRows();
    }

    boolean hasPlacedRows() {
        return touched.overlaps(Ranges.between(RowKind.PLACED.first(), Long.MAX_VALUE));
    }

    /** @param keeper is given each new buffer, and must close it in the end */
    public TableChanges with(StagedRows staged, Connection connection, RowBuffers buffers, Consumer<RowBuffer> keeper) {
        RowChange change = staged.change();
        if (change.onlyInserts()) {
            List<Part> parts = new ArrayList<>(inserts);
            Optional<Part> alike = parts.stream()
                    .filter(part -> part.staged().canAppend(staged))
                    .findFirst();
            if (alike.isPresent()) {
                parts.set(parts.indexOf(alike.get()), alike.get().with(staged.rows()));
            } else {
                keeper.accept(staged.rows().share());
                parts.add(new Part(staged));
            }
            return new TableChanges(withKeys(change), parts, log, touched, repeats, assignsKeys, checkedAt);
        }
        Ranges ids = Ranges.of(staged.ids());
        boolean assigns = change.actions().contains(RowChange.Action.UPDATE)
                && !change.uncheckedKeys().isEmpty();
        return new TableChanges(
                withKeys(change),
                inserts,
                Optional.of(logged(staged, connection, buffers, keeper)),
                touched.union(ids),
                repeats || touched.overlaps(ids) || staged.changes(RowKind.PENDING),
                assignsKeys || assigns,
                checkedAt);
    }

    private ChangedTable withKeys(RowChange change) {
        return target.withKeysOf(change.target());
    }

    private Part logged(StagedRows staged, Connection connection, RowBuffers buffers, Consumer<RowBuffer> keeper) {
        Sql hint = hint(table())
                .map(column -> staged.change().assigned().contains(column) ? RowChange.old(column) : Sql.name(column))
                .orElse(Sql.of("CAST(NULL AS BOOLEAN)"));
        Sql id = Sql.of(
                "coalesce($1, $2 + $3 + row_number() OVER ()) AS $1",
                Locator.ID,
                RowKind.PENDING,
                Sql.number(log.map(Part::size).orElse(0L)));
        Sql deleted = Sql.of("$1 = $2 AS $3", RowChange.ACTION, RowChange.Action.DELETE, DELETED);
        Sql entries = Sql.of(
                "SELECT $1, $2, $3, $4 AS $5, $6 FROM ($7)",
                id,
                deleted,
                Locator.HASH,
                hint,
                HINT,
                columns(),
                staged.rows().query());
        try (RowBuffer rows = buffers.fill(connection, entries)) {
            if (log.isPresent() && log.get().staged().rows().columns().equals(rows.columns())) {
                return log.get().with(rows);
            }
            RowBuffer all = log.isEmpty()
                    ? rows.share()
                    : buffers.fill(
                            connection, Sql.of("($1) UNION ALL ($2)", log.get().query(), rows.query()));
            keeper.accept(all);
            return new Part(new StagedRows(staged.change(), all));
        }
    }

    /** A column by which DuckLake may be able to skip files when it looks for a row again. */
    static Optional<String> hint(Relation table) {
        return table.constraints().stream()
                .filter(key -> key.kind() == Constraint.Kind.PRIMARY_KEY)
                .flatMap(key -> key.columns().stream())
                .filter(column ->
                        HINTING.stream().anyMatch(table.requireColumn(column).type()::is))
                .findFirst();
    }

    Sql columns() {
        return Sql.names(table().columnNames());
    }

    /** The log's last entry for each id, with the hash and the hint of its first. */
    Optional<Sql> lastEntries() {
        return log.map(Part::query)
                .map(entries ->
                        repeats ? Sql.of("""
                SELECT * EXCLUDE ($5) REPLACE (first_value($2) OVER _steps AS $2, first_value($3) OVER _steps AS $3)
                FROM (SELECT *, row_number() OVER () AS $5 FROM ($1)) WINDOW _steps AS (PARTITION BY $4 ORDER BY $5)
                QUALIFY lead($5) OVER _steps IS NULL ORDER BY $5""", entries, Locator.HASH, HINT, Locator.ID, Sql.name("@step")) : entries);
    }

    /** Queries for the ids and columns of the rows that were inserted, and have not been changed since. */
    List<Sql> unchangedInserts() {
        List<Sql> queries = new ArrayList<>();
        for (Part part : inserts) {
            Sql first = Sql.number(RowKind.PENDING.first() + (queries.size() + 1) * IDS_OF_A_PART);
            Sql rows = Sql.of(
                    "SELECT $1 + row_number() OVER () AS $2, $3 FROM ($4)", first, Locator.ID, columns(), part.query());
            queries.add(repeats ? Sql.of("SELECT * FROM ($1) WHERE $2", rows, isUnchanged(Locator.ID)) : rows);
        }
        return queries;
    }

    private Sql isUnchanged(Sql id) {
        return Sql.of(
                "$1 NOT IN (SELECT $2 FROM ($3))",
                id,
                Locator.ID,
                log.orElseThrow().query());
    }

    /** A row's id, in a form that DuckDB can filter a scan by if that will do. */
    static Sql idOf(Relation table, boolean mayBePlaced) {
        return mayBePlaced ? Locator.of(table, ChangedTable.ROW).id() : Sql.of("$1.rowid", ChangedTable.ROW);
    }

    /**
     * Subqueries that together have the table's rows, as they are after these changes.
     *
     * @param wanted says which of DuckLake's hidden columns they must have too
     */
    public List<Sql> places(Predicate<String> wanted) {
        Set<String> own = Locator.namesOf(table());
        List<Sql> stored = new ArrayList<>(List.of(columns()));
        List<Sql> pending = new ArrayList<>(stored);
        HIDDEN.forEach((name, value) -> {
            if (!own.contains(name) && wanted.test(name)) {
                stored.add(Sql.of("$1.$2", ChangedTable.ROW, Sql.word(name)));
                pending.add(Sql.of("$1 AS $2", value, Sql.word(name)));
            }
        });
        Sql where = removesRows() ? Sql.of(" WHERE $1", isUnchanged(idOf(table(), hasPlacedRows()))) : Sql.empty();
        List<Sql> places = new ArrayList<>();
        places.add(Sql.of("(SELECT $1 FROM $2 AS $3$4)", Sql.list(stored), target.sql(), ChangedTable.ROW, where));
        lastEntries()
                .ifPresent(entries ->
                        places.add(Sql.of("(SELECT $1 FROM ($2) WHERE NOT $3)", Sql.list(pending), entries, DELETED)));
        unchangedInserts().forEach(rows -> places.add(Sql.of("(SELECT $1 FROM ($2))", Sql.list(pending), rows)));
        return places;
    }

    /** The same as one subquery. */
    public Sql rows(Predicate<String> wanted) {
        return Sql.of("($1)", Sql.join(" UNION ALL ", places(wanted)));
    }
}
