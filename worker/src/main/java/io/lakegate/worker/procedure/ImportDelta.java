package io.lakegate.worker.procedure;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.engine.Rows;
import io.lakegate.worker.result.Notices;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.statement.StatementContext;
import java.util.List;
import java.util.Set;

/**
 * Makes a new table of the lake from a Delta table: with a copy of its rows, or with its very files.
 *
 * @param adopting the folders of the Delta tables that the worker's open transactions have adopted
 */
public record ImportDelta(StatementContext context, Set<String> adopting, Notices notices) {
    private ProcedureSql sql() {
        return new ProcedureSql(context, StatementKind.IMPORT_DELTA, StatementKind.IMPORT_DELTA_DEFINITION);
    }

    void run(String source, String tableName, boolean adopt) {
        if (adopt) {
            context.permissions().requireOwner("adopting a Delta table's files");
            if (context.lake().sharesDelta()) {
                String reason =
                        "another tenant has this Delta path too, and CHECKPOINT would delete the files under it";
                throw refusal(source, reason);
            }
        }
        String folder = folder(source);
        List<String> name = ProcedureSql.tableName(tableName);
        String schema = name.size() == 2
                ? name.getFirst()
                : sql().query("SELECT current_schema()").text().orElseThrow();
        Sql table = sql().inLake(schema, name.getLast());
        Sql view = Sql.of("delta.main.$1", Sql.name(source));

        sql().define(adopt ? "CREATE TABLE $1 AS FROM $2 LIMIT 0" : "CREATE TABLE $1 AS FROM $2", table, view);
        if (!adopt) {
            return;
        }
        addFiles(source, adoptableFiles(source, folder), schema, name.getLast());
        if (!checksum(table).equals(checksum(view))) {
            throw refusal(source, "its files and their paths do not give the same rows as its log");
        }
        notices.send(SqlState.SUCCESSFUL_COMPLETION
                .error("the Delta table \"%s\" must not be used again: its files now belong to the lake", source)
                .withDetail("CHECKPOINT will merge and delete them, and a Delta VACUUM would delete the lake's rows.")
                .withHint("After the commit, stop its writers and remove its _delta_log folder."));
    }

    private String folder(String source) {
        String root = context.lake()
                .deltaPath()
                .orElseThrow(() -> SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE
                        .error("this tenant has no Delta tables")
                        .withHint("Set delta.enabled for the tenant."))
                .replaceFirst("/$", "");
        context.lake().refreshDelta();
        Rows views = sql().query("SELECT view_name FROM duckdb_views() WHERE database_name = 'delta'");
        if (!views.texts().contains(source)) {
            throw SqlException.missing(SqlState.UNDEFINED_TABLE, "Delta table", source)
                    .withHint("Give the name of a table's folder under the Delta path, as it is spelled there.");
        }
        boolean rootIsTable = source.equals("delta")
                && sql().query("SELECT file FROM glob($1) LIMIT 1", Sql.literal(root + "/_delta_log/*"))
                        .exists();
        return rootIsTable ? root : root + "/" + source;
    }

    private List<String> adoptableFiles(String source, String folder) {
        // The delta extension cuts letters outside ASCII from the end of a path.
        Rows listed = sql().query("""
                SELECT replace(data_file, '/./', '/'), have_deletes,
                       list_bool_and([contains(url_decode(data_file), '/' || name || '=') FOR name IN map_keys(partitions)]) IS FALSE
                FROM delta_list_files($1)""", Sql.literal(folder + "/."));
        if (listed.stream().anyMatch(file -> file.isTrue(1))) {
            throw refusal(source, "it has deletion vectors, so deleted rows would return");
        }
        // A mode that only a checkpoint of the log still holds is left to the comparison of the rows.
        Rows mappings = sql().query("""
                SELECT filename FROM read_text($1)
                WHERE regexp_matches(content, '"delta.columnMapping.mode" *: *"(name|id)"') LIMIT 1""", Sql.literal(folder + "/_delta_log/*.json"));
        if (mappings.exists()) {
            throw refusal(source, "it uses column mapping, so its files have other column names");
        }
        if (listed.stream().anyMatch(file -> file.isTrue(2))) {
            throw refusal(source, "its partition values are not in the paths of its files");
        }
        List<String> files = listed.texts();
        if (files.stream().anyMatch(file -> !file.startsWith(folder + "/") || file.contains("/../"))) {
            throw refusal(source, "some of its files are outside its folder, and may belong to another table");
        }
        requireUnowned(source, folder, files);
        return files;
    }

    /** A file that two tables share is deleted as soon as either lets go of it. */
    private void requireUnowned(String source, String folder, List<String> files) {
        if (!adopting.add(folder)) {
            throw refusal(source, "a transaction that is still open has adopted it");
        }
        context.transaction().atEnd(() -> adopting.remove(folder));
        Rows known = context.lake().metadata().query("""
                SELECT path FROM {data_file} WHERE starts_with(path, $1)
                UNION SELECT path FROM {files_scheduled_for_deletion} WHERE starts_with(path, $1)""", Sql.literal(folder + "/"));
        if (known.texts().stream().anyMatch(Set.copyOf(files)::contains)) {
            throw refusal(source, "the lake has adopted its files already");
        }
    }

    /** Files from before a column was added lack it, and a folder above the table may look like a partition. */
    private void addFiles(String source, List<String> files, String schema, String table) {
        if (files.isEmpty()) {
            return;
        }
        Sql target = Sql.list(List.of(sql().alias(), table), Sql::literal);
        try {
            sql().write("""
                    CALL ducklake_add_data_files($1, [$2], schema => $3,
                        allow_missing => true, ignore_extra_columns => true)""", target, Sql.list(files, Sql::literal), Sql.literal(schema));
        } catch (EngineException e) {
            e.rethrowUnless(ErrorKind.INVALID_INPUT);
            throw refusal(source, "the lake cannot read its files as they are").withDetail(e.getMessage());
        }
    }

    private List<String> checksum(Sql relation) {
        return sql().query("SELECT concat(count(*), ' ', sum(hash(*COLUMNS(*)))) FROM $1", relation)
                .texts();
    }

    private static SqlException refusal(String source, String reason) {
        return SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE
                .error("cannot adopt the Delta table \"%s\": %s", source, reason)
                .withHint("Leave out adopt, to copy its rows.");
    }
}
