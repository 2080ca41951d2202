package io.lakegate.worker.transaction;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.lake.DurableCommits;
import io.lakegate.worker.remedy.CommitChecks;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import java.util.HashSet;
import java.util.Set;

/**
 * The files that one transaction has given to {@code ducklake_add_data_files}. Until it commits they are the user's.
 *
 * <p>DuckLake takes them for its own, and erases one at once if the transaction deletes all its rows, or drops a table
 * that it has also created or altered (duckdb/ducklake#1258).
 */
public final class AddedFiles {
    private final SessionConnection engine;
    private final DurableCommits commits;

    private final Set<RelationName> tables = new HashSet<>();

    private boolean defined;
    private Runnable release = () -> {};

    public AddedFiles(SessionConnection engine, DurableCommits commits) {
        this.engine = engine;
        this.commits = commits;
    }

    void ran(Analysis analysis) {
        for (Write write : analysis.writes()) {
            switch (write.mode()) {
                case ADD_FILES -> {
                    if (tables.isEmpty()) {
                        release = commits.keepEmptiedFiles();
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
                throw SqlState.OBJECT_IN_USE
                        .error(
                                "cannot drop or rewrite \"%s\" in the transaction that has added files",
                                write.relation().name())
                        .withDetail("DuckLake would erase the added files, even if the transaction rolled back.")
                        .withHint("Commit or roll back first.");
            }
        }
    }

    /** Once DuckDB's transaction has ended. */
    void clear() {
        release.run();
        release = () -> {};
        tables.clear();

        defined = false;
    }
}
