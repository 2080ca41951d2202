package io.lakegate.worker.sql.change;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * How a row that one statement has read is found by the next. DuckLake's rowid alone does not do: a row that is inserted and
 * updated in one transaction keeps a provisional one for good, which later transactions hand out again.
 *
 * @param id tells it apart from statement to statement, and is what it is locked by: see {@link RowKind}
 * @param file a constant if the table has a column that hides DuckLake's
 * @param hash of the row's values. It stands in for a hidden file, and finds the row when a transaction is rebuilt
 */
public record Locator(Sql id, Sql file, Sql position, Sql hash, boolean hasFile) {
    public static final String ID_NAME = "@id";
    public static final Sql ID = Sql.name(ID_NAME);
    static final Sql FILE = Sql.name("@file");
    public static final Sql POSITION = Sql.name("@position");
    public static final Sql HASH = Sql.name("@hash");
    public static final Sql NAMES = Sql.list(List.of(ID, FILE, POSITION, HASH));

    public static Locator of(Relation table, Sql range) {
        Set<String> names = namesOf(table);
        boolean temporary = table.origin() == Relation.Origin.TEMPORARY;
        String position = temporary ? "rowid" : "file_row_number";
        if (names.contains(position)) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("this statement is not supported on a table with a column named " + position)
                    .withHint("Rename the column.");
        }
        boolean hasFile = !temporary && !names.contains("filename");
        List<Sql> values = new ArrayList<>(hasFile ? List.of() : List.of(Sql.of("$1.rowid", range)));
        table.columns().forEach(column -> values.add(Sql.of("$1.$2", range, Sql.name(column.name()))));
        Sql file = hasFile ? Sql.of("$1.filename", range) : Sql.of("''");
        Sql hash = Sql.of("hash($1)", Sql.list(values));
        Sql place = Sql.of("$1.$2", range, Sql.word(position));
        Sql id = hasIds(table)
                ? RowKind.id(range, hasFile && !names.contains("snapshot_id"))
                : Sql.of("CASE WHEN $1 IS NOT NULL THEN $2 END", place, RowKind.UNKNOWN);
        return new Locator(id, file, place, hash, hasFile);
    }

    /** False if the table is temporary, or its own columns hide those of DuckLake that tell its rows apart. */
    public static boolean hasIds(Relation table) {
        return table.origin() == Relation.Origin.LAKE
                && Collections.disjoint(namesOf(table), Set.of("rowid", "file_row_number"));
    }

    /** In lower case. */
    public static Set<String> namesOf(Relation table) {
        return table.columns().stream().map(column -> Lexer.fold(column.name())).collect(Collectors.toSet());
    }

    public Sql selectList() {
        return Sql.of("$1 AS $2, $3 AS $4, $5 AS $6, $7 AS $8", id, ID, file, FILE, position, POSITION, hash, HASH);
    }

    /** Those of {@link #NAMES} that tell rows apart within a transaction. */
    public Sql identity() {
        return Sql.of("$1, $2", POSITION, hasFile ? FILE : HASH);
    }

    /** Whether this is the row that a range with {@link #selectList} has read. */
    public Sql matches(Sql range) {
        return Sql.of(
                "$1 = $2.$3 AND $4 = $2.$5", position, range, POSITION, hasFile ? file : hash, hasFile ? FILE : HASH);
    }

    /**
     * A query's rows with the places that they have now. A rebuilt transaction has written other files, perhaps in
     * another order. Rows with the same values stand in for each other, but one that has kept its place comes first.
     *
     * @param rows has {@link #selectList}
     * @param table named as the range that this locator is of
     */
    public Sql relocated(Sql rows, Sql table) {
        if (!hasFile) {
            return rows;
        }
        return Sql.of("""
                WITH _read AS ($1) SELECT _before.* EXCLUDE ("@twin") REPLACE (_now.$4 AS $4, _now.$5 AS $5)
                FROM (SELECT *, dense_rank() OVER (PARTITION BY $6 ORDER BY $4, $5) AS "@twin" FROM _read) AS _before
                LEFT JOIN (
                  SELECT _all.*, row_number() OVER (PARTITION BY _all.$6 ORDER BY _kept IS NULL, $4, $5) AS "@twin"
                  FROM (SELECT $2 FROM $3) AS _all
                  LEFT JOIN (SELECT DISTINCT $4, $5, true AS _kept FROM _read) USING ($4, $5)
                  WHERE _all.$6 IN (SELECT $6 FROM _read)) AS _now
                ON _before.$6 = _now.$6 AND _before."@twin" = _now."@twin"
                """, rows, selectList(), table, FILE, POSITION, HASH);
    }
}
