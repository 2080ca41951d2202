package io.lakegate.worker.sql.change;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.function.Function;

/**
 * A condition that refuses a single row.
 *
 * @param violated true for a row named {@link ChangedTable#ROW} that is refused
 * @param error makes the error from the row's text
 */
public record RowCheck(Sql violated, Function<String, SqlException> error) {}
