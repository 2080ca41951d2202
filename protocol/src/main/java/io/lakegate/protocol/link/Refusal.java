package io.lakegate.protocol.link;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;

/** The gateway's order to fail the client's next message, which only the worker can do in the protocol's own way. */
public final class Refusal {
    /** No client's message of this kind is passed on. */
    public static final char KIND = '!';

    private Refusal() {}

    public static void write(WireBuffer out, SqlException error) {
        int frame = out.beginMessage(KIND);
        out.putCString(error.state().name()).putCString(error.getMessage());
        error.fields().forEach((field, value) -> out.putCString(field.name()).putCString(value));
        out.endMessage(frame);
    }

    public static SqlException read(WireReader in) {
        SqlException error = new SqlException(SqlState.valueOf(in.readCString()), in.readCString());
        while (in.remaining() > 0) {
            error.with(SqlException.Field.valueOf(in.readCString()), in.readCString());
        }
        return error;
    }
}
