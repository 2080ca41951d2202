package io.lakegate.worker.sql.change;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The checks and actions of one foreign key, in PostgreSQL's SQL. Each handles a whole set of keys, which it reads from
 * {@link KeyQuery#RELATION}. A check gives the first key at fault, as texts, or no row.
 */
public record ForeignKeyStatements(ForeignKey key) {

    public static final long ALL_ROWS = -1;
    public static final long NO_PARENT = -2;

    private static final Sql KEY_RANGE = Sql.of("$1 AS k", Sql.name(KeyQuery.RELATION));
    private static final Sql PLACE = Sql.name(KeyQuery.PLACE);

    /** For each key, its parent's {@link #id}, or else {@link #NO_PARENT}. */
    public Sql parents() {
        return Sql.of(
                "SELECT CASE WHEN $1 IS NULL THEN $2 ELSE p.$3 END FROM $4 LEFT JOIN $5 AS p ON $6",
                parent(0),
                Sql.number(NO_PARENT),
                Locator.ID,
                KEY_RANGE,
                withIds(key.parent(), key.referenced()),
                all(i -> equal(i, parent(i), part(i))));
    }

    /** Keys that no parent has, and that a child still has. */
    public Sql orphaned() {
        Sql same = all(i -> Sql.of("$1 IS NOT DISTINCT FROM $2", child(i), part(i)));
        return first(
                Sql.of("NOT $1 AND EXISTS (SELECT 1 FROM $2 AS c WHERE $3)", hasParent(), name(key.child()), same));
    }

    /**
     * Keys that a child has. That child's {@link #id} follows the parts.
     *
     * @param replaceable whether a key is in order if another parent has it now
     */
    public Sql referenced(boolean replaceable) {
        return Sql.of(
                "SELECT $1, c.$2 FROM $3 JOIN $4 AS c ON $5 WHERE $6 ORDER BY k.$7, c.$2 LIMIT 1",
                KeyQuery.texts(key.columns().size()),
                Locator.ID,
                KEY_RANGE,
                withIds(key.child(), key.columns()),
                all(i -> equal(i, part(i), child(i))),
                replaceable ? Sql.of("NOT $1", hasParent()) : Sql.bool(true),
                PLACE);
    }

    /** All the keys that no parent has. */
    public Sql unreplaced() {
        return Sql.of("SELECT * FROM $1 WHERE NOT $2", KEY_RANGE, hasParent());
    }

    /** Keys of children that were written after this snapshot. */
    public Sql referencedAfter(long snapshot) {
        return first(Sql.of(
                "EXISTS (SELECT 1 FROM $1 AS c WHERE c.snapshot_id > $2 AND $3)",
                name(key.child()),
                Sql.number(snapshot),
                all(i -> equal(i, part(i), child(i)))));
    }

    private static Sql withIds(Relation table, List<String> columns) {
        Sql names = Sql.names(columns.stream().distinct().toList());
        return Sql.of("(SELECT $1, CAST($2 AS bigint) AS $3 FROM $4)", names, id(table), Locator.ID, name(table));
    }

    /**
     * What to lock so that a row stays: its rowid, or {@link #ALL_ROWS} if an update or a merge could change its id. It is
     * NULL for a row that the transaction has written itself. This SQL is the same in both dialects.
     */
    public static Sql id(Relation table) {
        return hasSnapshots(table) && Locator.hasIds(table)
                ? Sql.of(
                        "CASE WHEN snapshot_id IS NULL THEN NULL WHEN rowid < $1 THEN rowid ELSE $2 END",
                        RowKind.WRITTEN,
                        Sql.number(ALL_ROWS))
                : Sql.number(ALL_ROWS);
    }

    /** Whether its rows show in which snapshot they were written. */
    public static boolean hasSnapshots(Relation table) {
        return table.origin() == Relation.Origin.LAKE && !Locator.namesOf(table).contains("snapshot_id");
    }

    public Sql deleteChildren() {
        Sql match = all(i -> equal(i, part(i), child(i)));
        if (!key.refersToOwnTable()) {
            return Sql.of(
                    "DELETE FROM $1 AS c WHERE EXISTS (SELECT 1 FROM $2 WHERE $3)",
                    name(key.child()),
                    KEY_RANGE,
                    match);
        }
        // All generations at once, since a list may be thousands of rows long.
        return Sql.of(
                """
                WITH RECURSIVE links AS MATERIALIZED (SELECT $1 FROM $2),
                gone AS (SELECT $3 FROM $4 UNION SELECT $5 FROM links AS c JOIN gone AS k ON $6)
                DELETE FROM $2 AS c WHERE EXISTS (SELECT 1 FROM gone AS k WHERE $6)""",
                Sql.names(Stream.concat(key.columns().stream(), key.referenced().stream())
                        .distinct()
                        .toList()),
                name(key.child()),
                list(ForeignKeyStatements::part),
                KEY_RANGE,
                list(i -> Sql.of("c.$1", Sql.name(key.referenced().get(i)))),
                match);
    }

    /** The keys have their new values too. */
    public Sql followParents() {
        int width = key.columns().size();
        return update(list(i -> Sql.of("$1 = $2", Sql.name(key.columns().get(i)), part(width + i))));
    }

    /** @param value NULL or DEFAULT */
    public Sql clear(List<String> columns, Sql value) {
        return update(Sql.list(columns, name -> Sql.of("$1 = $2", Sql.name(name), value)));
    }

    private Sql update(Sql assignments) {
        Sql match = all(i -> equal(i, part(i), child(i)));
        return Sql.of("UPDATE $1 AS c SET $2 FROM $3 WHERE $4", name(key.child()), assignments, KEY_RANGE, match);
    }

    /** The children's keys that no parent has. In the place of {@link KeyQuery#PLACE} is the number of their rows. */
    public Sql orphans() {
        return Sql.of("SELECT * FROM ($1) AS k WHERE NOT $2", childKeys(), hasParent());
    }

    /** The children's keys, but for those of {@link #orphans}, given as the keys, that have gained no row. */
    public Sql allButOldOrphans() {
        Sql same = all(i -> Sql.of("o.$1 IS NOT DISTINCT FROM $2", Sql.name(KeyQuery.part(i)), part(i)));
        return Sql.of(
                "SELECT * FROM ($1) AS k WHERE NOT EXISTS (SELECT 1 FROM $2 AS o WHERE $3 AND o.$4 >= k.$4)",
                childKeys(),
                Sql.name(KeyQuery.RELATION),
                same,
                PLACE);
    }

    private Sql childKeys() {
        List<Sql> parts = each(this::child);
        return Sql.of(
                "SELECT $1, pg_catalog.count(*) AS $2 FROM $3 AS c WHERE $4 GROUP BY $5",
                list(i -> Sql.of("$1 AS $2", child(i), Sql.name(KeyQuery.part(i)))),
                PLACE,
                name(key.child()),
                KeyQuery.present(parts, key.leastParts()),
                Sql.list(parts));
    }

    private Sql first(Sql test) {
        return KeyQuery.first(key.columns().size(), test);
    }

    private Sql hasParent() {
        Sql match = all(i -> equal(i, parent(i), part(i)));
        return Sql.of("EXISTS (SELECT 1 FROM $1 AS p WHERE $2)", name(key.parent()), match);
    }

    /** The parent's type says what is equal. Left to itself, char(n) would compare as text with text, and not with varchar. */
    private Sql equal(int index, Sql referenced, Sql referring) {
        SqlType type = key.parent().requireColumn(key.referenced().get(index)).type();
        return type.is(BaseType.BPCHAR) || type.is(BaseType.VARCHAR)
                ? Sql.of(
                        "CAST($1 AS $3) = CAST($2 AS $3)",
                        referenced,
                        referring,
                        Sql.of(type.is(BaseType.BPCHAR) ? "bpchar" : "text"))
                : Sql.of("$1 = $2", referenced, referring);
    }

    private static Sql name(Relation table) {
        return Sql.name(List.of(table.schema(), table.name()));
    }

    private static Sql part(int index) {
        return Sql.of("k.$1", Sql.name(KeyQuery.part(index)));
    }

    private Sql child(int index) {
        return Sql.of("c.$1", Sql.name(key.columns().get(index)));
    }

    private Sql parent(int index) {
        return Sql.of("p.$1", Sql.name(key.referenced().get(index)));
    }

    private List<Sql> each(IntFunction<Sql> form) {
        return IntStream.range(0, key.columns().size()).mapToObj(form).toList();
    }

    private Sql list(IntFunction<Sql> form) {
        return Sql.list(each(form));
    }

    private Sql all(IntFunction<Sql> test) {
        return Sql.join(" AND ", each(test));
    }
}
