package io.lakegate.worker.sql.rules;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The session as a running function sees it. DuckDB's threads call these. */
public interface Backend {
    int pid();

    /** As SHOW gives it. A parameter that does not exist is an error. */
    String setting(String name);

    /** Empty if there is no such parameter. */
    default Optional<String> findSetting(String name) {
        try {
            return Optional.of(setting(name));
        } catch (SqlException e) {
            if (e.state() != SqlState.UNDEFINED_OBJECT) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** The canonical name and value that SET would give, for a role's sessions to start with. Nothing is set. */
    Map.Entry<String, String> checked(String name, List<String> values);

    /** As SET does it. With no value, the parameter returns to its value at login. */
    void set(String name, @Nullable String value, boolean local);

    /** As SET LOCAL ROLE. What it returns puts all parameters back, as a rollback would. */
    Runnable actAs(String role);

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
