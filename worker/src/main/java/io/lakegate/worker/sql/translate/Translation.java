package io.lakegate.worker.sql.translate;

import io.lakegate.worker.sql.ddl.Script;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A statement in DuckDB's SQL.
 *
 * @param columns those of its query. Empty if only DuckDB can tell
 * @param parameters the declared and the inferred types, by number. DuckDB must infer any that are missing
 */
public record Translation(Script script, Optional<List<SqlType.Field>> columns, Map<Integer, SqlType> parameters) {

    public Translation(Sql sql, Optional<List<SqlType.Field>> columns, Map<Integer, SqlType> parameters) {
        this(Script.of(sql), columns, parameters);
    }

    /** The first statement, which for a query or a write is the only one. */
    public Sql sql() {
        return script.statements().getFirst();
    }
}
