package io.lakegate.protocol.value;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;

/** The two forms in which a value crosses the wire. */
public enum Format {
    TEXT,
    BINARY;

    public static Format withCode(int code) {
        return switch (code) {
            case 0 -> TEXT;
            case 1 -> BINARY;
            default -> throw new SqlException(SqlState.INVALID_PARAMETER_VALUE, "unsupported format code: " + code);
        };
    }

    public int code() {
        return this == TEXT ? 0 : 1;
    }
}
