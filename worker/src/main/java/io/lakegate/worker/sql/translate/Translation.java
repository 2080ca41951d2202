package io.lakegate.worker.sql.translate;

import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.change.BatchOrder;
import io.lakegate.worker.sql.change.ChangePlan;
import io.lakegate.worker.sql.ddl.Script;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A statement in DuckDB's SQL, with what was learned of it on the way.
 *
 * @param columns those of its query. Empty if only DuckDB can tell
 * @param parameters the declared and the inferred types, by number. DuckDB must infer any that are missing
 * @param changes present for a staged write. The SQL then only stands for that, and changes nothing
 * @param untouched whether the statement was left to DuckDB, so that nothing is known of the rows that it writes
 * @param batch present if it stands for many runs of the statement
 */
public record Translation(
        Script script,
        Optional<List<SqlType.Field>> columns,
        Map<Integer, SqlType> parameters,
        Optional<ChangePlan> changes,
        boolean untouched,
        Analysis analysis,
        Optional<BatchOrder> batch) {

    public Translation(
            Script script,
            Optional<List<SqlType.Field>> columns,
            Map<Integer, SqlType> parameters,
            Optional<ChangePlan> changes,
            boolean untouched,
            Analysis analysis) {
        this(script, columns, parameters, changes, untouched, analysis, Optional.empty());
    }

    Translation ofBatch(BatchOrder order) {
        return new Translation(script, columns, parameters, changes, untouched, analysis, Optional.of(order));
    }
    /** The first statement, which for a query or a write is the only one. */
    public Sql sql() {
        return script.statements().getFirst();
    }
}
