package io.lakegate.worker.sql.translate;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.rules.Sql;
import java.util.List;

/**
 * What else a definition needs, in the same transaction.
 *
 * @param after statements with no parameters
 * @param counts false if CREATE TABLE AS runs no query, so that its tag has no count
 */
public record Script(List<Sql> after, List<SqlException> notices, boolean counts) {
    public static final Script NONE = new Script(List.of(), List.of(), true);
}
