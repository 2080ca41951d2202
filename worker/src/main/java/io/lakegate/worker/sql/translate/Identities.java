package io.lakegate.worker.sql.translate;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;

/** The values of identity columns. */
final class Identities {
    private Identities() {}

    /** The next value of the column's sequence, in the column's type, under any search path. */
    static Value next(Context context, Relation table, Attribute column) {
        throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "identity columns are not supported");
    }
}
