package io.lakegate.worker.tablecache;

import io.lakegate.config.Installation;
import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.ToLongFunction;

/**
 * What a table consists of at one version.
 *
 * @param rows the table's name in DuckDB's SQL
 * @param shape stands for its identity and its columns. A copy serves one shape
 * @param secret the key that encrypts its copy, or empty
 * @param hasFiles whether each piece can be read alone. If not, there is just one
 */
record Listing(Version version, Sql rows, String shape, String secret, List<Piece> pieces, boolean hasFiles) {
    /** A copy in another format has another name, and is never opened. */
    private static final String FORMAT = "1 " + Installation.DUCKDB_VERSION + " ";

    /** DuckLake gives inlined rows the name of the catalog's table that holds them. */
    private static final String PIECE =
            "CAST(hash(parse_filename(regexp_replace($1, '^ducklake_inlined_data_.*', ''))) >> 1 AS BIGINT)";

    private static final String SHAPE = """
            SELECT concat_ws(' ', table_uuid, table_name, (
                SELECT string_agg(concat_ws('|', column_id, column_order, column_name, column_type, parent_column,
                    initial_default), '|' ORDER BY column_id) FROM {column} WHERE table_id = $1 AND end_snapshot IS NULL)),
              EXISTS (FROM {inlined_data_tables} WHERE table_id = $1), $2
            FROM {table} WHERE table_id = $1 AND end_snapshot IS NULL""";

    /** Added files of one name in several folders make one piece. */
    private static final String FILES = """
            SELECT $2, md5(string_agg(concat_ws(' ', data_file_id, path, record_count, file_size_bytes, mapping_id), ' '
                  ORDER BY data_file_id)), md5(string_agg(deletes, ' ' ORDER BY data_file_id)),
              CAST(sum(record_count) AS BIGINT), CAST(sum(file_size_bytes) AS BIGINT),
              min(data_file_id) AS first, arg_min(encryption_key, data_file_id)
            FROM (FROM {data_file} WHERE table_id = $1 AND end_snapshot IS NULL) LEFT JOIN (
                SELECT data_file_id, string_agg(concat_ws(' ', path, delete_count), ' ' ORDER BY path) AS deletes
                FROM {delete_file} WHERE table_id = $1 AND end_snapshot IS NULL GROUP BY 1) USING (data_file_id)
            GROUP BY 1 ORDER BY first""";

    /**
     * A state of a table.
     *
     * @param snapshot -1 for a Delta table
     * @param stamp all else that must be the same: the era of the {@link LakeHead}, or the state of a Delta log
     */
    record Version(Relation table, long snapshot, String stamp) {
        static String stampOf(Relation table, Lake lake) {
            return table.origin() == Relation.Origin.DELTA
                    ? String.valueOf(lake.deltaTables().get(table.name()))
                    : Long.toString(lake.head().era());
        }

        boolean holds(Relation wanted, long wantedSnapshot, Lake lake) {
            return table.equals(wanted)
                    && stamp.equals(stampOf(table, lake))
                    && (snapshot < 0 || lake.head().isSame(Oids.lakeId(table.oid()), snapshot, wantedSnapshot));
        }
    }

    /**
     * A data file, or all the inlined rows.
     *
     * @param content differs if any row may have come or changed
     * @param deletes differs if its delete files do
     */
    record Piece(long id, String content, String deletes, long rows, long bytes) {}

    /** The id of the piece that a file belongs to. */
    static Sql pieceOf(Sql path) {
        return Sql.of(PIECE, path);
    }

    /**
     * The table as the connection's open transaction reads it. Empty if it is gone, or has changed meanwhile: DuckLake
     * reads its catalog in a transaction of its own, so only then is this list not sure to be the one that it scans.
     */
    static Optional<Listing> of(long oid, Connection connection, Lake lake, SharedCatalog catalog) {
        long era = lake.head().era();
        long snapshot = lake.snapshotOf(connection);
        return catalog.at(snapshot).relations().stream()
                .filter(relation -> relation.oid() == oid)
                .findFirst()
                .flatMap(table -> table.origin() == Relation.Origin.DELTA
                        ? Optional.of(ofDelta(table, lake))
                        : ofLake(
                                new Version(table, snapshot, Long.toString(era)),
                                lake.metadata().on(connection),
                                lake));
    }

    /** If the scan meets a later version, no statement will ask for this one any more. */
    private static Listing ofDelta(Relation table, Lake lake) {
        String log = Version.stampOf(table, lake);
        Sql rows = Sql.name(List.of(RelationName.DELTA_SCHEMA, "main", table.name()));
        List<Piece> all = List.of(new Piece(0, log, "", 0, 0));
        return new Listing(new Version(table, -1, log), rows, digest(FORMAT + table.name() + log), "", all, false);
    }

    private static Optional<Listing> ofLake(Version version, Metadata metadata, Lake lake) {
        Relation table = version.table();
        long id = Oids.lakeId(table.oid());
        Rows head = metadata.query(SHAPE, Sql.number(id), pieceOf(Sql.literal("")));
        Rows files = metadata.query(FILES, Sql.number(id), pieceOf(Sql.word("path")));
        if (head.isEmpty()
                || !lake.head()
                        .isSame(id, version.snapshot(), lake.head().look().id())) {
            return Optional.empty();
        }
        String unique = UUID.randomUUID().toString();
        List<Piece> pieces = new ArrayList<>(files.map(
                file -> new Piece(file.number(0), file.text(1), file.text(2), file.number(3), file.number(4))));
        if (head.getFirst().isTrue(1)) {
            pieces.add(new Piece(head.getFirst().number(2), unique, "", 0, 0));
        }
        boolean hasFiles = table.columnNames().stream()
                .map(Lexer::fold)
                .noneMatch(Set.of("filename", "file_row_number")::contains);
        if (!hasFiles) {
            pieces = List.of(new Piece(0, unique, "", total(pieces, Piece::rows), total(pieces, Piece::bytes)));
        }
        // Whoever can read the catalog can read the oldest file, so the next worker finds the same key.
        String key = files.isEmpty() || files.getFirst().isNull(6)
                ? unique
                : files.getFirst().text(6);
        Sql rows = RelationName.of(table).sql(lake.alias());
        String shape = digest(FORMAT + head.getFirst().text(0));
        return Optional.of(new Listing(version, rows, shape, lake.isEncrypted() ? digest(key) : "", pieces, hasFiles));
    }

    static long total(Collection<Piece> pieces, ToLongFunction<Piece> measure) {
        return pieces.stream().mapToLong(measure).sum();
    }

    private static String digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8))
                .toString()
                .replace("-", "");
    }

    /** Leaves out the secret. */
    @Override
    public String toString() {
        return "Listing of " + rows.text();
    }
}
