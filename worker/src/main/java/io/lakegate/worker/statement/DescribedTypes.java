package io.lakegate.worker.statement;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.message.Column;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import java.util.List;

/** A client that has been told the types of a result must never be sent others. */
public final class DescribedTypes {
    private DescribedTypes() {}

    static void require(List<Column> now, List<PgType> shown) {
        boolean same = now.size() == shown.size();
        for (int i = 0; same && i < now.size(); i++) {
            PgType actual = now.get(i).type();
            // A numeric parameter takes its precision from its value, and a NULL has none.
            same = actual.oid() == shown.get(i).oid()
                    || (shown.get(i).base() == BaseType.NUMERIC
                            && actual.array() == shown.get(i).array()
                            && (actual.base() == BaseType.INT4 || actual.base() == BaseType.INT8));
        }
        if (!same) {
            throw changed();
        }
    }

    /** Drivers prepare the statement again when they see this routine's name. */
    public static SqlException changed() {
        return new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "cached plan must not change result type")
                .with(SqlException.Field.ROUTINE, "RevalidateCachedQuery");
    }
}
