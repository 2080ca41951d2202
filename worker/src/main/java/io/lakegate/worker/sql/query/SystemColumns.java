package io.lakegate.worker.sql.query;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * ctid, xmin, xmax and tableoid of a stored table, made from DuckLake's hidden columns.
 *
 * <p>A row's ctid is its rowid, counted off into pages. The provisional rowids that a transaction gives its own rows can
 * outlast it and then repeat, so such a row is placed by its file instead, in a range beyond the others.
 */
record SystemColumns(Relation table, Sql range) {
    private static final long RANGE = 1L << 45;

    /** One is left out if the table's own columns hide what it is made from. */
    static List<Output> of(Relation table, String range) {
        boolean own = table.origin().isWritable();
        return own && table.kind().isStored() ? new SystemColumns(table, Sql.name(range)).all() : List.of();
    }

    /** One of DuckLake's hidden columns. It is looked for last of all, so that it hides no column of an outer query. */
    static Optional<Value> ofDuckLake(List<String> name) {
        return switch (name.getLast()) {
            case "filename" -> Optional.of(Value.of(Sql.name(name), SqlType.TEXT));
            case "file_row_number", "file_index", "snapshot_id" -> Optional.of(Value.of(Sql.name(name), SqlType.INT8));
            default -> Optional.empty();
        };
    }

    private List<Output> all() {
        List<Output> columns = new ArrayList<>();
        // Offsets start at 1, because clients use 0 as a bound that no row has.
        number().ifPresent(number -> columns.add(column(
                "ctid", BaseType.TID, "((($1 // $2) << 16) + $1 % $2 + 1)", number, Sql.number(Layout.ROWS_PER_PAGE))));
        // The row may be the missing side of an outer join.
        hidden("rowid").or(() -> ofLake("file_row_number")).ifPresent(present -> {
            final String ifPresent = "(CASE WHEN $1 IS NOT NULL THEN CAST($2 AS BIGINT) END)";
            columns.add(column("tableoid", BaseType.OID, ifPresent, present, Sql.number(table.oid())));
            columns.add(column("xmax", BaseType.XID, ifPresent, present, Sql.number(0)));
            ofLake("snapshot_id")
                    .ifPresent(snapshot -> columns.add(
                            column("xmin", BaseType.XID, ifPresent, present, Sql.of("coalesce($1, 0)", snapshot))));
        });
        return columns;
    }

    private Optional<Sql> number() {
        Optional<Sql> rowid = hidden("rowid");
        Optional<Sql> place = table.origin() == Relation.Origin.TEMPORARY ? rowid : placeInFiles();
        return place.map(any -> Sql.of("($2 + $1 % $2)", any, Sql.number(RANGE)))
                .map(beyond -> rowid.map(
                                id -> Sql.of("(CASE WHEN $1 < $2 THEN $1 ELSE $3 END)", id, Sql.number(RANGE), beyond))
                        .orElse(beyond));
    }

    /** A file's rows stay together, so two rows meet only if whole files overlap. */
    private Optional<Sql> placeInFiles() {
        Optional<Sql> file = ofLake("filename")
                .or(() -> hidden("rowid").flatMap(id -> ofLake("snapshot_id").map(at -> Sql.of("$1, $2", id, at))));
        return file.flatMap(key -> ofLake("file_row_number")
                .map(position -> Sql.of("(CAST(hash($1) >> 2 AS BIGINT) + $2)", key, position)));
    }

    private Optional<Sql> ofLake(String name) {
        return hidden(name).filter(_ -> table.origin() == Relation.Origin.LAKE);
    }

    private Optional<Sql> hidden(String name) {
        boolean shadowed = table.columnNames().stream().map(Lexer::fold).anyMatch(name::equals);
        return shadowed ? Optional.empty() : Optional.of(Sql.of("$1.$2", range, Sql.word(name)));
    }

    private static Output column(
            String name, BaseType type, @CompileTimeConstant String template, Fragment... fillings) {
        return new Output(name, Value.of(SqlType.of(type), template, fillings));
    }
}
