package io.lakegate.worker.history;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The views of the schema lakegate. They are stored nowhere: a query over the lake's catalog takes a name's place. */
public record LakeViews(Metadata metadata, long snapshot) {
    /** Leaves out the changes that a commit only claims, so that a plain DuckDB finds its conflicts with it. */
    private static final String SNAPSHOTS = """
            SELECT * REPLACE (map_from_entries([change FOR change IN map_entries(changes) IF NOT (
                list_has_any(map_keys(changes), ['merge_adjacent', 'rewrite_delete']) AND (change.key = 'flushed_inlined'
                    OR change.key = 'merge_adjacent' AND list_has_any(map_keys(changes), ['tables_deleted_from', 'inlined_delete'])))
            ]) AS changes) FROM ducklake_snapshots($1)""";

    private static final String SCHEMA = "lakegate";
    private static final Set<String> NAMES = Set.of("snapshots", "tables", "files", "queries", "table_cache");

    /** The lake's own alias may be the name of their schema, which leaves them with none. */
    public static boolean mayBeRead(Analysis analysis) {
        return !analysis.complete()
                && analysis.reads().keySet().stream()
                        .anyMatch(read -> NAMES.contains(read.name())
                                && (read.schema().equals(SCHEMA)
                                        || read.schema().isEmpty()));
    }

    private static boolean areMentioned(Source source) {
        List<Token> tokens = source.tokens();
        return IntStream.range(2, tokens.size())
                .anyMatch(i -> tokens.get(i - 1).is(".")
                        && tokens.get(i - 2).value().equals(SCHEMA)
                        && NAMES.contains(tokens.get(i).value()));
    }

    static boolean isView(References.Table table) {
        return !table.qualifiers().isEmpty()
                && table.qualifiers().getLast().equals(SCHEMA)
                && NAMES.contains(Lexer.fold(table.name()));
    }

    /** The statement, with the views as of the snapshot that the connection's transaction reads. */
    public static String expand(String sql, Metadata metadata, Connection connection) {
        Source source = Lexer.statement(sql);
        if (!areMentioned(source)) {
            return sql;
        }
        StatementHead head = StatementHead.of(source);
        if (head.verb().equals("create") && !head.object().equals("table")) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("a stored definition cannot use the views of lakegate")
                    .withHint("Query them directly, or copy their rows with CREATE TABLE AS.");
        }
        LakeViews views = new LakeViews(metadata, metadata.snapshotOf(connection));
        TableEdits edits = new TableEdits(source);
        QueryForm.of(source, head).flatMap(query -> References.in(query, connection)).stream()
                .flatMap(found -> found.tables().stream())
                .filter(table -> isView(table) && !table.hasOwnPoint())
                .forEach(table -> edits.inline(table, views.query(table.name())));
        return edits.finish();
    }

    Sql query(String name) {
        return switch (Lexer.fold(name)) {
            case "snapshots" -> Sql.of(SNAPSHOTS, Sql.literal(metadata.alias()));
            case "queries", "table_cache" ->
                Sql.of("FROM system.main.pg_lakegate_rows($1)", Sql.literal(SCHEMA + "." + Lexer.fold(name)));
            case "tables" -> fenced(tables());
            default -> fenced(files());
        };
    }

    /** DuckDB would push a client's ORDER BY ... DESC LIMIT into a PostgreSQL catalog as IS NULL, and lose the rows. */
    private static Sql fenced(Sql query) {
        return Sql.of("WITH listing AS MATERIALIZED ($1) FROM listing", query);
    }

    private Sql tables() {
        Sql counts = Sql.join("", tablesToCount(), table -> {
            Sql name = Sql.name(List.of(metadata.alias(), table.text(1), table.text(2)));
            Sql count = Sql.of("SELECT count(*) FROM $1 AT (VERSION => $2)", name, Sql.number(snapshot));
            return Sql.of(", ($1, ($2))", Sql.number(table.number(0)), count);
        });
        return Sql.of("""
                SELECT t.schema_name, t.table_name, t.table_id,
                       coalesce(any_value(c.n), sum(f.record_count - f.delete_count), 0)::BIGINT AS "rows",
                       count(f.table_id) AS files, coalesce(sum(f.file_size_bytes), 0)::BIGINT AS bytes,
                       count(f.delete_path) AS delete_files, coalesce(sum(f.delete_bytes), 0)::BIGINT AS delete_bytes
                FROM ($1) t LEFT JOIN ($2) f ON f.table_id = t.table_id
                LEFT JOIN (VALUES (NULL::BIGINT, NULL::BIGINT)$3) c(table_id, n) ON c.table_id = t.table_id
                GROUP BY ALL""", liveTables(), liveFiles(), counts);
    }

    /** Sums over files miss the rows and deletes kept in the catalog, and count those that a later merge added. */
    private Rows tablesToCount() {
        return metadata.query("""
                SELECT table_id, schema_name, table_name FROM ($1) WHERE table_id IN (
                    SELECT table_id FROM {inlined_data_tables}
                    UNION SELECT table_id FROM {data_file} WHERE partial_max > $2
                    UNION SELECT table_id FROM {delete_file} WHERE partial_max > $2
                    UNION SELECT unnest(regexp_extract_all(changes_made, 'inlined_delete:(\\d+)', 1))::BIGINT
                          FROM {snapshot_changes} WHERE changes_made LIKE '%inlined_delete:%')""", liveTables(), Sql.number(snapshot));
    }

    private Sql files() {
        return Sql.of("""
                SELECT t.schema_name, t.table_name, if(f.path_is_relative, t.folder || f.path, f.path) AS path,
                       f.record_count AS "rows", f.file_size_bytes AS bytes, f.begin_snapshot AS snapshot_id,
                       if(f.delete_is_relative, t.folder || f.delete_path, f.delete_path) AS delete_file,
                       f.delete_count AS deleted_rows
                FROM (SELECT *, if(is_relative, (SELECT data_path FROM ducklake_settings($1)), '') || path AS folder
                      FROM ($2)) t
                JOIN ($3) f ON f.table_id = t.table_id""", Sql.literal(metadata.alias()), liveTables(), liveFiles());
    }

    private Sql liveTables() {
        return metadata.sql("""
                SELECT t.table_id, s.schema_name, t.table_name,
                       concat(if(t.path_is_relative IS FALSE, '', s.path), t.path) AS path,
                       coalesce(t.path_is_relative::BOOLEAN, true) AND coalesce(s.path_is_relative::BOOLEAN, true)
                           AS is_relative
                FROM {table} t JOIN {schema} s ON s.schema_id = t.schema_id
                WHERE $1 AND $2""", Metadata.liveAt("t", snapshot), Metadata.liveAt("s", snapshot));
    }

    private Sql liveFiles() {
        return metadata.sql("""
                SELECT f.*, d.path AS delete_path, d.path_is_relative AS delete_is_relative,
                       coalesce(d.delete_count, 0) AS delete_count, d.file_size_bytes AS delete_bytes
                FROM {data_file} f
                LEFT JOIN (FROM {delete_file} d WHERE $1) d ON d.data_file_id = f.data_file_id
                WHERE $2""", Metadata.liveAt("d", snapshot), Metadata.liveAt("f", snapshot));
    }
}
