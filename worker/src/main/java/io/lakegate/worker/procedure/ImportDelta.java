package io.lakegate.worker.procedure;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.lakegate.config.SqlText;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.sql.command.StatementKind.Effect;
import io.lakegate.worker.transaction.SharedLake;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes a new table of the lake from a Delta table: with a copy of its rows, or with its very files. */
record ImportDelta(ProcedureContext context, String source) {
    void run(String tableName, boolean adopt) {
        if (adopt) {
            context.transaction().requireOwner("adopting a Delta table's files");
            if (context.engine().shared().lake().sharesDelta()) {
                throw refusal("another tenant has this Delta path too, and CHECKPOINT would delete the files under it");
            }
        }
        String folder = folder();
        List<String> name = ProcedureContext.tableName(tableName);
        String schema = name.size() == 2
                ? name.getFirst()
                : context.column("SELECT current_schema()").getFirst();
        String table = context.inLake(schema, name.getLast());
        String view = "delta.main." + identifier(source);

        context.run(
                Effect.CHANGES_SCHEMA, "CREATE TABLE %s AS FROM %s%s".formatted(table, view, adopt ? " LIMIT 0" : ""));
        if (!adopt) {
            return;
        }
        addFiles(adoptableFiles(folder), schema, name.getLast());
        if (!checksum(table).equals(checksum(view))) {
            throw refusal("its files and their paths do not give the same rows as its log");
        }
        context.notice(new SqlException(
                        SqlState.SUCCESSFUL_COMPLETION,
                        "the Delta table \"%s\" must not be used again: its files now belong to the lake"
                                .formatted(source))
                .withDetail("CHECKPOINT will merge and delete them, and a Delta VACUUM would delete the lake's rows.")
                .withHint("After the commit, stop its writers and remove its _delta_log folder."));
    }

    private String folder() {
        Lake lake = context.engine().shared().lake();
        String root = lake.deltaPath()
                .orElseThrow(() -> new SqlException(
                                SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "this tenant has no Delta tables")
                        .withHint("Set delta.enabled for the tenant."))
                .replaceFirst("/$", "");
        lake.refreshDelta();
        List<String> tables = context.column("SELECT view_name FROM duckdb_views() WHERE database_name = 'delta'");
        if (!tables.contains(source)) {
            throw new SqlException(SqlState.UNDEFINED_TABLE, "Delta table \"%s\" does not exist".formatted(source))
                    .withHint("Give the name of a table's folder under the Delta path, as it is spelled there.");
        }
        boolean rootIsTable = source.equals("delta")
                && !context.column("SELECT file FROM glob($1) LIMIT 1", root + "/_delta_log/*")
                        .isEmpty();
        return rootIsTable ? root : root + "/" + source;
    }

    private List<String> adoptableFiles(String folder) {
        // The delta extension cuts letters outside ASCII from the end of a path.
        List<List<@Nullable String>> listed = context.rows("""
                SELECT replace(data_file, '/./', '/'), have_deletes::VARCHAR,
                       list_bool_and([contains(url_decode(data_file), '/' || name || '=') FOR name IN map_keys(partitions)])::VARCHAR
                FROM delta_list_files(%s)""".formatted(literal(folder + "/.")));
        if (listed.stream().anyMatch(file -> "true".equals(file.get(1)))) {
            throw refusal("it has deletion vectors, so deleted rows would return");
        }
        if (mapsColumns(folder)) {
            throw refusal("it uses column mapping, so its files have other column names");
        }
        if (listed.stream().anyMatch(file -> "false".equals(file.get(2)))) {
            throw refusal("its partition values are not in the paths of its files");
        }
        List<String> files =
                listed.stream().map(file -> requireNonNull(file.getFirst())).toList();
        if (files.stream().anyMatch(file -> !file.startsWith(folder + "/") || file.contains("/../"))) {
            throw refusal("some of its files are outside its folder, and may belong to another table");
        }
        requireUnowned(folder, files);
        return files;
    }

    /** A mode that only a checkpoint of the log still holds is left to the comparison of the rows. */
    private boolean mapsColumns(String folder) {
        return !context.column("""
                SELECT filename FROM read_text(%s)
                WHERE regexp_matches(content, '"delta.columnMapping.mode" *: *"(name|id)"') LIMIT 1""".formatted(literal(folder + "/_delta_log/*.json")))
                .isEmpty();
    }

    /** A file that two tables share is deleted as soon as either lets go of it. */
    private void requireUnowned(String folder, List<String> files) {
        SharedLake shared = context.engine().shared();
        if (!shared.adopting().add(folder)) {
            throw refusal("a transaction that is still open has adopted it");
        }
        context.transaction().atEnd(() -> shared.adopting().remove(folder));
        Set<String> own = Set.copyOf(files);
        List<List<String>> known = shared.snapshots().ask("""
                SELECT path FROM {catalog}.ducklake_data_file WHERE starts_with(path, $1)
                UNION SELECT path FROM {catalog}.ducklake_files_scheduled_for_deletion WHERE starts_with(path, $1)""", folder + "/");
        if (known.stream().anyMatch(row -> own.contains(row.getFirst()))) {
            throw refusal("the lake has adopted its files already");
        }
    }

    /** Files from before a column was added lack it, and a folder above the table may look like a partition. */
    private void addFiles(List<String> files, String schema, String table) {
        if (files.isEmpty()) {
            return;
        }
        try {
            context.run(Effect.CHANGES_ROWS, """
                    CALL ducklake_add_data_files(%s, %s, [%s], schema => %s,
                        allow_missing => true, ignore_extra_columns => true)""".formatted(
                            literal(context.alias()),
                            literal(table),
                            files.stream().map(SqlText::literal).collect(joining(", ")),
                            literal(schema)));
        } catch (EngineException e) {
            if (!e.is(ErrorKind.INVALID_INPUT)) {
                throw e;
            }
            throw refusal("the lake cannot read its files as they are").withDetail(e.getMessage());
        }
    }

    private List<String> checksum(String relation) {
        return context.column("SELECT concat(count(*), ' ', sum(hash(*COLUMNS(*)))) FROM " + relation);
    }

    private SqlException refusal(String reason) {
        return new SqlException(
                        SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                        "cannot adopt the Delta table \"%s\": %s".formatted(source, reason))
                .withHint("Leave out adopt, to copy its rows.");
    }
}
