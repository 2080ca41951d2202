package io.lakegate.worker.history;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The views of the schema lakegate. They are stored nowhere: a query over the lake's catalog takes a name's place. */
public final class LakeViews {
    /** Leaves out the changes that a commit only claims, so that a plain DuckDB finds its conflicts with it. */
    private static final String SNAPSHOTS = """
            SELECT * REPLACE (map_from_entries([change FOR change IN map_entries(changes) IF NOT (
                list_has_any(map_keys(changes), ['merge_adjacent', 'rewrite_delete']) AND (change.key = 'flushed_inlined'
                    OR change.key = 'merge_adjacent' AND list_has_any(map_keys(changes), ['tables_deleted_from', 'inlined_delete'])))
            ]) AS changes) FROM ducklake_snapshots(%s)""";

    private static final String SCHEMA = "lakegate";
    private static final Set<String> NAMES = Set.of("snapshots", "tables", "files", "queries");

    private final Snapshots snapshots;
    private final long snapshot;

    LakeViews(Snapshots snapshots, long snapshot) {
        this.snapshots = snapshots;
        this.snapshot = snapshot;
    }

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
    public static String expand(String sql, Snapshots snapshots, Connection connection) {
        Source source = Lexer.statements(sql).getFirst();
        if (!areMentioned(source)) {
            return sql;
        }
        StatementHead head = StatementHead.of(source);
        if (head.verb().equals("create") && !head.object().equals("table")) {
            throw new SqlException(
                            SqlState.FEATURE_NOT_SUPPORTED, "a stored definition cannot use the views of lakegate")
                    .withHint("Query them directly, or copy their rows with CREATE TABLE AS.");
        }
        LakeViews views = new LakeViews(snapshots, current(snapshots, connection));
        TableEdits edits = new TableEdits(source);
        QueryForm.of(source, head).flatMap(query -> References.in(query, connection)).stream()
                .flatMap(found -> found.tables().stream())
                .filter(table -> isView(table) && !table.hasOwnPoint())
                .forEach(table -> edits.inline(table, views.query(table.name())));
        return edits.finish();
    }

    static long current(Snapshots snapshots, Connection connection) {
        String query = "SELECT id::VARCHAR FROM ducklake_current_snapshot(%s)".formatted(literal(snapshots.alias()));
        return Long.parseLong(requireNonNull(connection.rows(query).getFirst().getFirst()));
    }

    String query(String name) {
        return switch (Lexer.fold(name)) {
            case "snapshots" -> SNAPSHOTS.formatted(literal(snapshots.alias()));
            case "queries" -> "FROM system.main.pg_lakegate_rows('lakegate.queries')";
            case "tables" -> fenced(tables());
            default -> fenced(files());
        };
    }

    /** DuckDB would push a client's ORDER BY ... DESC LIMIT into a PostgreSQL catalog as IS NULL, and lose the rows. */
    private static String fenced(String query) {
        return "WITH listing AS MATERIALIZED (" + query + ") FROM listing";
    }

    private String tables() {
        String counts = tablesToCount().stream()
                .map(table -> ", (%s, (SELECT count(*) FROM %s.%s.%s AT (VERSION => %d)))"
                        .formatted(
                                table.get(0),
                                identifier(snapshots.alias()),
                                identifier(table.get(1)),
                                identifier(table.get(2)),
                                snapshot))
                .collect(joining());
        return """
                SELECT t.schema_name, t.table_name, t.table_id,
                       coalesce(any_value(c.n), sum(f.record_count - f.delete_count), 0)::BIGINT AS "rows",
                       count(f.table_id) AS files, coalesce(sum(f.file_size_bytes), 0)::BIGINT AS bytes,
                       count(f.delete_path) AS delete_files, coalesce(sum(f.delete_bytes), 0)::BIGINT AS delete_bytes
                FROM (%s) t LEFT JOIN (%s) f ON f.table_id = t.table_id
                LEFT JOIN (VALUES (NULL::BIGINT, NULL::BIGINT)%s) c(table_id, n) ON c.table_id = t.table_id
                GROUP BY ALL""".formatted(snapshots.inCatalog(liveTables()), snapshots.inCatalog(liveFiles()), counts);
    }

    /** Sums over files miss the rows and deletes kept in the catalog, and count those that a later merge added. */
    private List<List<String>> tablesToCount() {
        return snapshots.ask("""
                SELECT table_id::VARCHAR, schema_name, table_name FROM (%s) WHERE table_id IN (
                    SELECT table_id FROM {catalog}.ducklake_inlined_data_tables
                    UNION SELECT table_id FROM {catalog}.ducklake_data_file WHERE partial_max > %2$d
                    UNION SELECT table_id FROM {catalog}.ducklake_delete_file WHERE partial_max > %2$d
                    UNION SELECT unnest(regexp_extract_all(changes_made, 'inlined_delete:(\\d+)', 1))::BIGINT
                          FROM {catalog}.ducklake_snapshot_changes WHERE changes_made LIKE '%%inlined_delete:%%')""".formatted(liveTables(), snapshot));
    }

    private String files() {
        return """
                SELECT t.schema_name, t.table_name, if(f.path_is_relative, t.folder || f.path, f.path) AS path,
                       f.record_count AS "rows", f.file_size_bytes AS bytes, f.begin_snapshot AS snapshot_id,
                       if(f.delete_is_relative, t.folder || f.delete_path, f.delete_path) AS delete_file,
                       f.delete_count AS deleted_rows
                FROM (SELECT *, if(is_relative, (SELECT data_path FROM ducklake_settings(%s)), '') || path AS folder
                      FROM (%s)) t
                JOIN (%s) f ON f.table_id = t.table_id""".formatted(
                literal(snapshots.alias()), snapshots.inCatalog(liveTables()), snapshots.inCatalog(liveFiles()));
    }

    private String liveTables() {
        return """
                SELECT t.table_id, s.schema_name, t.table_name,
                       concat(if(t.path_is_relative IS FALSE, '', s.path), t.path) AS path,
                       coalesce(t.path_is_relative::BOOLEAN, true) AND coalesce(s.path_is_relative::BOOLEAN, true)
                           AS is_relative
                FROM {catalog}.ducklake_table t JOIN {catalog}.ducklake_schema s ON s.schema_id = t.schema_id
                WHERE %s AND %s""".formatted(Snapshots.live("t", snapshot), Snapshots.live("s", snapshot));
    }

    private String liveFiles() {
        return """
                SELECT f.*, d.path AS delete_path, d.path_is_relative AS delete_is_relative,
                       coalesce(d.delete_count, 0) AS delete_count, d.file_size_bytes AS delete_bytes
                FROM {catalog}.ducklake_data_file f
                LEFT JOIN (FROM {catalog}.ducklake_delete_file d WHERE %s) d ON d.data_file_id = f.data_file_id
                WHERE %s""".formatted(Snapshots.live("d", snapshot), Snapshots.live("f", snapshot));
    }
}
