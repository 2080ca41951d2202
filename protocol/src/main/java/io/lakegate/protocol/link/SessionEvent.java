package io.lakegate.protocol.link;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.message.TransactionStatus;

/**
 * What a worker tells the gateway on a session's socket.
 *
 * <p>Everything there is an envelope, framed as a pgwire message is: a kind, a length that counts itself, and a
 * payload. The payload of an {@link #OUTPUT} envelope is whole pgwire messages, which the gateway passes to the client
 * unread. Every other envelope is one of these events.
 */
public sealed interface SessionEvent {
    char OUTPUT = 'o';

    /** Follows each ReadyForQuery. */
    record Ready(TransactionStatus status) implements SessionEvent {}

    /** A statement has ended. The SQLSTATE is 00000 if it succeeded. */
    record Finished(String sqlState, long rows, long nanos) implements SessionEvent {}

    /** The worker has sent a FATAL error and is closing the session, so the client needs no other explanation. */
    record Ended() implements SessionEvent {}

    default void write(WireBuffer out) {
        switch (this) {
            case Ready ready -> {
                int frame = out.beginMessage('r');
                out.putByte(ready.status().letter()).endMessage(frame);
            }
            case Finished finished -> {
                int frame = out.beginMessage('f');
                out.putCString(finished.sqlState()).putLong(finished.rows());
                out.putLong(finished.nanos()).endMessage(frame);
            }
            case Ended _ -> out.endMessage(out.beginMessage('e'));
        }
    }

    static SessionEvent read(char kind, WireReader in) {
        return switch (kind) {
            case 'r' -> new Ready(TransactionStatus.withLetter(in.readByte()));
            case 'f' -> new Finished(in.readCString(), in.readLong(), in.readLong());
            case 'e' -> new Ended();
            default -> throw new IllegalArgumentException("no session event of kind " + (int) kind);
        };
    }
}
