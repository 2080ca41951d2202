package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.lake.Lake;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.command.Argument;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * The files that one transaction has given to {@code ducklake_add_data_files}. Until it commits they are the user's.
 *
 * <p>DuckLake takes them for its own, and erases one at once if the transaction deletes all its rows, or drops a table
 * that it has also created or altered (duckdb/ducklake#1258). It also believes the bucket in a file's path, and then
 * looks for the file's rows in another (duckdb/ducklake#1291).
 */
public final class AddedFiles {
    /** One part of a table's partitioning. Only a bucket has a count. */
    private record Key(String column, String buckets) {}

    private final SessionConnection engine;
    private final Supplier<Environment> environment;

    private final Lake lake;

    private final Set<RelationName> tables = new HashSet<>();

    private boolean defined;
    private Runnable release = () -> {};

    public AddedFiles(SessionConnection engine, Lake lake, Supplier<Environment> environment) {
        this.engine = engine;
        this.lake = lake;
        this.environment = environment;
    }

    void ran(Analysis analysis) {
        for (Write write : analysis.writes()) {
            switch (write.mode()) {
                case ADD_FILES -> {
                    if (tables.isEmpty()) {
                        release = lake.commits().keepEmptiedFiles();
                    }
                    engine.connection().note(new CommitChecks.AddsFiles());
                    tables.add(write.relation());
                }
                case CREATE, REPLACE, ALTER -> {
                    defined = true;
                    write.renamed().filter(_ -> hasFiles(write.relation())).ifPresent(tables::add);
                }
                case APPEND, CHANGE, DROP -> {}
            }
        }
    }

    private boolean hasFiles(RelationName table) {
        return tables.stream().anyMatch(added -> added.mayBe(table));
    }

    /** Before a statement of DuckDB's is bound. */
    void requireKept(Analysis analysis) {
        if (tables.isEmpty() || !defined) {
            return;
        }
        for (Write write : analysis.writes()) {
            boolean holdsFiles = switch (analysis.kind()) {
                case DROP_SCHEMA, CREATE_SCHEMA -> true;
                case DROP_TABLE, CREATE_TABLE, CREATE_TABLE_AS -> hasFiles(write.relation());
                default -> false;
            };
            if (holdsFiles && (write.mode() == Write.Mode.DROP || write.mode() == Write.Mode.REPLACE)) {
                throw new SqlException(
                                SqlState.OBJECT_IN_USE,
                                "cannot drop or rewrite \"%s\" in the transaction that has added files"
                                        .formatted(write.relation().name()))
                        .withDetail("DuckLake would erase the added files, even if the transaction rolled back.")
                        .withHint("Commit or roll back first.");
            }
        }
    }

    /** After a statement that may have added files. */
    public void checkRows(Analysis analysis) {
        for (Write write : analysis.writes()) {
            if (write.mode() == Write.Mode.ADD_FILES) {
                environment.get().catalog().relations().stream()
                        .filter(table -> table.kind() == Relation.Kind.TABLE && table.origin() == Relation.Origin.LAKE)
                        .filter(table -> write.relation().mayBe(RelationName.of(table)))
                        .forEach(this::check);
            }
        }
    }

    private static List<Key> keys(String clause) {
        TokenCursor in = new TokenCursor(Lexer.statements(clause).getFirst());
        List<Key> keys = new ArrayList<>();
        if (in.accept("set", "partitioned", "by")) {
            for (Argument key : Argument.list(in)) {
                TokenCursor words = new TokenCursor(key.value());
                String first = words.next().value();
                if (!words.accept("(")) {
                    keys.add(new Key(first, ""));
                } else if (first.equalsIgnoreCase("bucket")) {
                    keys.add(new Key(words.peek(2).value(), words.peek().value()));
                } else {
                    keys.add(new Key(words.peek().value(), ""));
                }
            }
        }
        return keys;
    }

    private void check(Relation table) {
        Sql name = RelationName.of(table).sql(lake.alias());
        environment.get().layout(table.oid()).clauses().forEach(clause -> checkBuckets(table, name, keys(clause)));
    }

    private void checkBuckets(Relation table, Sql name, List<Key> keys) {
        List<Key> bucketed =
                keys.stream().filter(key -> !key.buckets().isEmpty()).toList();
        for (Key key : bucketed) {
            // DuckLake files both of a column's values under one key. A table's own columns hide those used below.
            if (keys.stream()
                                    .filter(other -> other.column().equalsIgnoreCase(key.column()))
                                    .count()
                            > 1
                    || table.columns().stream()
                            .anyMatch(
                                    column -> Set.of("filename", "snapshot_id").contains(Lexer.fold(column.name())))) {
                throw misplaced("the buckets of \"%s\" cannot be checked in added files".formatted(table.name()));
            }
            String folder = key.equals(bucketed.getFirst()) ? "/bucket=" : "/bucket_" + key.column() + "=";
            engine.connection()
                    .query("""
                            SELECT filename FROM $1 WHERE snapshot_id IS NULL AND contains(filename, $2)
                            AND (murmur3_32($3) & 2147483647) % $4 IS DISTINCT FROM
                              TRY_CAST(split_part(split_part(filename, $2, 2), '/', 1) AS INTEGER) LIMIT 1""", name, Sql.literal(folder), Sql.name(key.column()), Sql.word(key.buckets()))
                    .texts()
                    .forEach(file -> {
                        throw misplaced("file \"%s\" has rows that are not of its bucket".formatted(file));
                    });
        }
    }

    private static SqlException misplaced(String message) {
        return new SqlException(SqlState.CHECK_VIOLATION, message)
                .withHint("Load the rows with INSERT ... SELECT from read_parquet, which puts each in its bucket.");
    }

    /** Once DuckDB's transaction has ended. */
    void clear() {
        release.run();
        release = () -> {};
        tables.clear();

        defined = false;
    }
}
