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
public record Translation(
        Sql sql, Optional<List<SqlType.Field>> columns, Map<Integer, SqlType> parameters, Script script) {

    public Translation(Sql sql, Optional<List<SqlType.Field>> columns, Map<Integer, SqlType> parameters) {
        this(sql, columns, parameters, Script.NONE);
    }
}
