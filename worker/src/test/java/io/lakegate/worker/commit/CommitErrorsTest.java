package io.lakegate.worker.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.worker.engine.EngineException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommitErrorsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            40001 | Transaction conflict - attempting to insert into table with index "3"
            40001 | Failed to execute query "COMMIT": ERROR:  could not serialize access due to read/write dependencies
            08006 | Failed to flush changes into DuckLake: Failed to execute query "COMMIT;": no connection to the server
            53100 | Could not write file "catalog.wal": No space left on device
            08007 | Failed to execute query "COMMIT": server closed the connection unexpectedly
            08007 | Failed to execute query "COMMIT": PANIC:  could not write to file: No space left on device
            08007 | Failed to execute query "ROLLBACK": no connection to the server
            08007 | Failed to drop superseded inlined-data tables in DuckLake: deadlock detected
            08007 | Failed to drop superseded inlined-data tables in DuckLake: No space left on device
            53200 | Out of Memory Error: failed to pin block of size 256.0 KiB
            08007 | Transaction COMMIT succeeded and is durable, but the autocheckpoint failed. Disk quota exceeded
            08007 | Etwas ganz Unerwartetes
            """)
    void onlyAnErrorThatIsKnownToComeFirstSaysThatNothingWasCommitted(String state, String cause) {
        EngineException error = EngineException.of(
                "TransactionContext Error: Failed to commit: Failed to commit DuckLake transaction.\n" + cause);
        assertThat(CommitErrors.explain(error).state().code()).isEqualTo(state);
    }
}
