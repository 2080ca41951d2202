package io.lakegate.worker.sql.builtin.text;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.rules.Value;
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

    /** A guess at whether it costs nothing to evaluate again. */
    static boolean isColumn(Value value) {
        return value.sql().isShorterThan(SHORT_SQL) && value.sql().text().endsWith("\"");
    }

    static int checkedLength(long length) {
        if (length > MAX_CHARACTERS) {
            throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
                    "requested length too large: a function builds at most %d characters", MAX_CHARACTERS);
        }
        return (int) Math.max(length, 0);
    }
}
