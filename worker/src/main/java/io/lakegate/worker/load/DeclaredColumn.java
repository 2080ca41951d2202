package io.lakegate.worker.load;

import io.lakegate.protocol.value.PgType;

/**
 * A column whose declared type says more than DuckDB's.
 *
 * @param type whose input rules apply
 * @param sql what is stored, from the value that was read under the column's name
 */
public record DeclaredColumn(PgType type, String sql) {}
