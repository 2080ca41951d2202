package io.lakegate.worker.sql.builtin.text;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.rules.Invocation;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;

/** What the family's rules ask of their operands. */
final class Operands {
    /** Less than PostgreSQL's gigabyte, because a result is built in the heap that a tenant's sessions share. */
    private static final int MAX_CHARACTERS = 32 << 20;

    private static final int SHORT_SQL = 400;

    private Operands() {}

    /** Whether a rule may write each of them several times: it is short, and the same each time that it runs. */
    static boolean repeatable(List<Value> values) {
        return values.stream().map(Value::sql).allMatch(sql -> sql.isShorterThan(SHORT_SQL) && !sql.isVolatile());
    }

    static int checkedLength(long length) {
        if (length > MAX_CHARACTERS) {
            throw new SqlException(
                    SqlState.PROGRAM_LIMIT_EXCEEDED,
                    "requested length too large: a function builds at most %d characters".formatted(MAX_CHARACTERS));
        }
        return (int) Math.max(length, 0);
    }

    /** The value as its type prints it. That differs from a cast to text for a boolean and a char(n). */
    static Value printed(Invocation call, Value value) {
        if (value.type().is(BaseType.BOOL)) {
            return Value.of(SqlType.TEXT, "left(CAST($1 AS VARCHAR), 1)", value);
        }
        return value.type().is(BaseType.BPCHAR) ? value.as(SqlType.TEXT) : call.cast(value, SqlType.TEXT);
    }
}
