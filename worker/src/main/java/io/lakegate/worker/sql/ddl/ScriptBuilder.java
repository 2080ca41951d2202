package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.syntax.Definition;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/** The statements and notices that a definition comes to. Only the first statement may have parameters. */
public final class ScriptBuilder {
    private final List<Sql> statements = new ArrayList<>();
    private final List<SqlException> notices = new ArrayList<>();
    private final List<Supplier<Script>> stages = new ArrayList<>();
    private final StageLocks locks;
    private boolean counts = true;

    ScriptBuilder(StageLocks locks) {
        this.locks = locks;
    }

    void add(Sql statement) {
        statements.add(statement);
    }

    void notice(String message) {
        notice(SqlState.SUCCESSFUL_COMPLETION, message);
    }

    void notice(SqlState state, String message) {
        notices.add(state.error(message));
    }

    /** Fails, unless the statement says IF EXISTS or IF NOT EXISTS. */
    void skip(boolean lenient, SqlState state, String message) {
        if (!lenient) {
            throw state.error(message);
        }
        notice(message.endsWith("already exists") ? state : SqlState.SUCCESSFUL_COMPLETION, message + ", skipping");
    }

    void notice(SqlException notice) {
        notices.add(notice);
    }

    /** Its SQLSTATE must be of the class 01. */
    void warn(SqlException warning) {
        if (notices.stream().noneMatch(other -> Objects.equals(other.getMessage(), warning.getMessage()))) {
            notices.add(warning);
        }
    }

    void notice(Definition.NoOpNotice notice) {
        notice(notice.state(), notice.message());
    }

    /** Stages run in order, after all of these statements. */
    void then(Supplier<Script> stage) {
        stages.add(stage);
    }

    /** A stage that is no SQL. */
    void thenRun(Runnable action) {
        stages.add(() -> {
            action.run();
            return new Script(List.of(), List.of(), false, List.of());
        });
    }

    void runsNoQuery() {
        counts = false;
    }

    /** With nothing to keep, it still drops the record of an earlier object of this name, which DuckDB may have left. */
    void keep(QualifiedName record, Declarations declarations) {
        locks.record(record);
        if (declarations.isEmpty()) {
            add(Sql.of("DROP VIEW IF EXISTS $1", record));
            return;
        }
        if (!record.isTemporary() && !locks.environment().hasRecordSchema()) {
            locks.schema(record.schema(), LockMode.EXCLUSIVE);
            add(Sql.of("CREATE SCHEMA IF NOT EXISTS $1.$2", Sql.name(record.alias()), Sql.name(record.schema())));
        }
        add(Sql.of("CREATE OR REPLACE $1 AS $2", record.created("VIEW"), declarations.toSql()));
    }

    /** What has been added. Only the first stage's script says whether the tag has a count. */
    public Script whole() {
        return new Script(statements, notices, counts && !statements.isEmpty(), stages);
    }
}
