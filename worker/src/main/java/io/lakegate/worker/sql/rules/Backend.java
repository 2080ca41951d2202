package io.lakegate.worker.sql.rules;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The session as a running function sees it. DuckDB's threads call these. */
public interface Backend {
    int pid();

    /** As SHOW gives it. A parameter that does not exist is an error. */
    String setting(String name);

    /** As SET does it. With no value, the parameter returns to its value at login. */
    void set(String name, @Nullable String value, boolean local);

    /** A number that stays the same until the transaction ends, and is greater for a later one. */
    long transactionId();

    /** Cancels another session's statement, or ends that session. False if there is none. */
    boolean signal(int pid, boolean terminates);

    /** When the client sent the running statement. */
    Instant statementStart();

    SequenceState sequences();

    LockState locks();

    RowChoice rows();

    Misfits misfits();

    /** Throws if the statement has been cancelled. */
    void checkInterrupt();
}
