package io.lakegate.worker.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommitOutcomeTest {
    private static final String SHORTAGE = "failed to pin block of size 256.0 KiB";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NOT_COMMITTED | TransactionContext Error: Failed to commit: write-write conflict on key
            NOT_COMMITTED | Out of Memory Error: could not allocate block of size 4.0 KiB
            UNKNOWN       | FATAL Error: Failed to commit: Transaction conflict - on a table
            UNKNOWN       | IO Error: database has been invalidated: failed to pin block of size 4.0 KiB
            UNKNOWN       | Conversion Error: No space left on device
            """)
    void errorAloneShowsAtMostThatNothingWasCommitted(CommitOutcome outcome, String report) {
        assertThat(CommitOutcome.of(EngineException.of(report))).isEqualTo(outcome);
    }

    @Test
    void failedQueryBeforeTheCommitHasCommittedNothing() {
        EngineException outage = EngineException.of("IO Error: no connection to the server");
        assertThat(CommitOutcome.of(outage)).isEqualTo(CommitOutcome.UNKNOWN);
        assertThat(CommitOutcome.of(CommitOutcome.failedBeforehand(outage))).isEqualTo(CommitOutcome.NOT_COMMITTED);
    }

    /** A negative snapshot is one that could not be found out. */
    @ParameterizedTest
    @CsvSource({
        "7, 7, false, NOT_COMMITTED",
        "7, 8, true, COMMITTED",
        "7, 8, false, UNKNOWN",
        "7, -1, true, UNKNOWN",
        "-1, 7, true, UNKNOWN"
    })
    void newestSnapshotDecidesAfterShortage(long before, long now, boolean isOnlyWriter, CommitOutcome outcome) {
        assertThat(CommitOutcome.ofShortage(SHORTAGE, known(before), () -> known(now), isOnlyWriter))
                .isEqualTo(outcome);
    }

    private static OptionalLong known(long snapshot) {
        return snapshot < 0 ? OptionalLong.empty() : OptionalLong.of(snapshot);
    }

    @Test
    void shortageAfterTheCatalogHasCommittedIsNotWaitedOut() {
        assertThat(CommitOutcome.isPassingShortage(SHORTAGE)).isTrue();
        assertThat(CommitOutcome.isPassingShortage("Transaction COMMIT succeeded, but " + SHORTAGE))
                .isFalse();
    }

    @Test
    void rollbackShowsWhetherTheTransactionHadEnded() {
        assertThat(CommitOutcome.ofOutOfMemory(() -> true)).isEqualTo(CommitOutcome.NOT_COMMITTED);
        assertThat(CommitOutcome.ofOutOfMemory(() -> false)).isEqualTo(CommitOutcome.COMMITTED);
    }

    @Test
    void rollbackIsRepeatedOnlyWhileMemoryIsShort() {
        Iterator<String> reports =
                List.of("Out of Memory Error: " + SHORTAGE, "IO Error: gone").iterator();
        assertThat(CommitOutcome.ofOutOfMemory(() -> {
                    throw EngineException.of(reports.next());
                }))
                .isEqualTo(CommitOutcome.UNKNOWN);
        assertThat(reports).isExhausted();
    }
}
