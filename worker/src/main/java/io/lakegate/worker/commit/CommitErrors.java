package io.lakegate.worker.commit;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.engine.CommitOutcome;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.errors.EngineErrors;

/** What a client is told of a commit that has failed. */
public final class CommitErrors {
    private CommitErrors() {}

    public static SqlException explain(EngineException error) {
        SqlException translated = EngineErrors.translate(error);
        if (CommitOutcome.of(error) == CommitOutcome.UNKNOWN) {
            return unconfirmed(translated.getMessage(), error);
        }
        return CommitOutcome.isLostRace(error) && translated.state() != SqlState.SERIALIZATION_FAILURE
                ? new SqlException(
                        SqlState.SERIALIZATION_FAILURE, "could not serialize access due to concurrent update", error)
                : translated;
    }

    /** Nothing may repeat a transaction that has ended in this. */
    public static SqlException unconfirmed(String reason, Throwable cause) {
        return CommitOutcome.unknown(
                        "the catalog did not confirm the commit, which may or may not have happened", cause)
                .withDetail(reason);
    }
}
