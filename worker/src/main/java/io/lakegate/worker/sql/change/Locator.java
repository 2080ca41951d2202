package io.lakegate.worker.sql.change;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.rules.Sql;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * How a row that one statement has read is found by the next. DuckLake's rowid does not do: a row that is inserted and
 * updated in one transaction keeps a provisional one for good, which later transactions hand out again.
 *
 * @param file a constant if the table has a column that hides DuckLake's
 * @param hash of the row's values. It stands in for the file, whose name also changes when a transaction is rebuilt
 */
public record Locator(Sql file, Sql position, Sql hash, boolean hasFile) {
    public static final String FILE = "\"@file\"";
    public static final String POSITION = "\"@position\"";
    public static final String HASH = "\"@hash\"";
    public static final String NAMES = FILE + ", " + POSITION + ", " + HASH;

    public static Locator of(Relation table, Sql range) {
        Set<String> names = table.columns().stream()
                .map(column -> Lexer.fold(column.name()))
                .collect(Collectors.toSet());
        boolean temporary = table.origin() == Relation.Origin.TEMPORARY;
        String position = temporary ? "rowid" : "file_row_number";
        if (names.contains(position)) {
            throw new SqlException(
                            SqlState.FEATURE_NOT_SUPPORTED,
                            "this statement is not supported on a table with a column named " + position)
                    .withHint("Rename the column.");
        }
        List<Sql> values = new ArrayList<>(List.of(Sql.of("$1.rowid", range)));
        table.columns().forEach(column -> values.add(Sql.of("$1.$2", range, Sql.name(column.name()))));
        boolean hasFile = !temporary && !names.contains("filename");
        return new Locator(
                hasFile ? Sql.of("$1.filename", range) : Sql.raw("''"),
                Sql.of("$1.$2", range, position),
                Sql.of("hash($1)", values),
                hasFile);
    }

    public Sql selectList() {
        return Sql.of("$1 AS $2, $3 AS $4, $5 AS $6", file, FILE, position, POSITION, hash, HASH);
    }

    /** Those of {@link #NAMES} that tell rows apart within a transaction. */
    public String identity() {
        return POSITION + ", " + (hasFile ? FILE : HASH);
    }

    /** Whether this is the row that a range with {@link #selectList} has read. */
    public Sql matches(String range, boolean rebuilt) {
        boolean byFile = hasFile && !rebuilt;
        return Sql.of(
                "$1 = $2.$3 AND $4 = $2.$5", position, range, POSITION, byFile ? file : hash, byFile ? FILE : HASH);
    }
}
