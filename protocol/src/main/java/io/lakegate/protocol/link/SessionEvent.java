package io.lakegate.protocol.link;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.message.TransactionStatus;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a worker tells the gateway on a session's socket.
 *
 * <p>Everything there is an envelope, framed as a pgwire message is: a kind, a length that counts itself, and a
 * payload. The payload of an {@link #OUTPUT} envelope is whole pgwire messages, which the gateway passes to the client
 * unread. Every other envelope is one of these events.
 */
public sealed interface SessionEvent {
    char OUTPUT = 'o';

    /** Follows each ReadyForQuery. The session ends if the client is silent for the given time, unless that is zero. */
    record Ready(TransactionStatus status, long idleLimitMillis) implements SessionEvent {
        public static SqlException timeout(TransactionStatus status) {
            return status == TransactionStatus.IDLE
                    ? new SqlException(
                            SqlState.IDLE_SESSION_TIMEOUT, "terminating connection due to idle-session timeout")
                    : new SqlException(
                            SqlState.IDLE_IN_TRANSACTION_SESSION_TIMEOUT,
                            "terminating connection due to idle-in-transaction timeout");
        }
    }

    /** Part of the session's state, for the next worker. It replaces the last of its key, and no fields remove that. */
    record Kept(String key, List<String> fields) implements SessionEvent {
        void writeBody(WireBuffer out) {
            out.putCString(key).putInt(fields.size());
            fields.forEach(out::putCString);
        }

        static Kept readBody(WireReader in) {
            return new Kept(
                    in.readCString(),
                    Stream.generate(in::readCString).limit(in.readInt()).toList());
        }
    }

    /** The session's application_name has changed. */
    record Named(String application) implements SessionEvent {}

    /** Names the state that cannot move to another worker. It is empty when there is none. */
    record Tied(String what) implements SessionEvent {}

    /** Sent ahead of any output, so that the gateway knows how far a statement got if the worker dies. */
    enum Progress implements SessionEvent {
        /** A transaction block is open. */
        BEGAN,
        /** From here on, the transaction may have committed. */
        COMMITTING,
        /** The session waits for its client or for another session, and need not count as running. */
        WAITING
    }

    /** A statement has ended. The SQLSTATE is 00000 if it succeeded. */
    record Finished(String sqlState, long rows, long nanos, String text) implements SessionEvent {}

    /**
     * A cancelled statement is in a call that cannot be interrupted. It will begin no commit from now on, so the gateway
     * may give the client this error.
     *
     * @param leaves whether the worker is done with the session, which can go on elsewhere. If it is not, it answers the
     *     statement when the call returns, and runs what follows
     */
    record Stuck(String error, long nanos, String text, boolean leaves) implements SessionEvent {}

    /** The worker has sent a FATAL error and is closing the session, so the client needs no other explanation. */
    record Ended() implements SessionEvent {}

    default void write(WireBuffer out) {
        switch (this) {
            case Ready ready -> {
                int frame = out.beginMessage('r');
                out.putByte(ready.status().letter())
                        .putLong(ready.idleLimitMillis())
                        .endMessage(frame);
            }
            case Kept kept -> {
                int frame = out.beginMessage('k');
                kept.writeBody(out);
                out.endMessage(frame);
            }
            case Named named -> {
                int frame = out.beginMessage('n');
                out.putCString(named.application()).endMessage(frame);
            }
            case Tied tied -> {
                int frame = out.beginMessage('t');
                out.putCString(tied.what()).endMessage(frame);
            }
            case Progress progress -> {
                int frame = out.beginMessage('p');
                out.putCString(progress.name()).endMessage(frame);
            }
            case Finished finished -> {
                int frame = out.beginMessage('f');
                out.putCString(finished.sqlState()).putLong(finished.rows());
                out.putLong(finished.nanos()).putCString(finished.text()).endMessage(frame);
            }
            case Stuck stuck -> {
                int frame = out.beginMessage('s');
                out.putCString(stuck.error()).putLong(stuck.nanos());
                out.putCString(stuck.text()).putInt(stuck.leaves() ? 1 : 0).endMessage(frame);
            }
            case Ended _ -> out.endMessage(out.beginMessage('e'));
        }
    }

    static SessionEvent read(char kind, WireReader in) {
        return switch (kind) {
            case 'r' -> new Ready(TransactionStatus.withLetter(in.readByte()), in.readLong());
            case 'k' -> Kept.readBody(in);
            case 't' -> new Tied(in.readCString());
            case 'p' -> Progress.valueOf(in.readCString());
            case 'f' -> new Finished(in.readCString(), in.readLong(), in.readLong(), in.readCString());
            case 'n' -> new Named(in.readCString());
            case 's' -> new Stuck(in.readCString(), in.readLong(), in.readCString(), in.readInt() != 0);
            case 'e' -> new Ended();
            default -> throw new IllegalArgumentException("no session event of kind " + (int) kind);
        };
    }
}
