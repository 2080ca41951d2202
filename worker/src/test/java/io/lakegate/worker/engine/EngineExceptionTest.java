package io.lakegate.worker.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EngineExceptionTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            OUT_OF_MEMORY       | SHORTAGE              | Out of Memory Error: failed to pin block of size 256.0 KiB
            TRANSACTION_CONTEXT | READ_ONLY_TRANSACTION | TransactionContext Error: Cannot write to database "lake"
            CONVERSION          |                       | Conversion Error: Cannot write to database
            HTTP                | OBJECT_NOT_FOUND      | HTTP Error: Unable to connect to URL (HTTP 404)
            INVALID_INPUT       | NO_SNAPSHOT           | Invalid Input Error: No snapshot found at version 9
            OUT_OF_RANGE        |                       | {"exception_type":"Out of Range","exception_message":"x"}
            BINDER              |                       | Binder Error: {"exception_type":"FATAL","exception_message":"x"}
            UNKNOWN             | CATALOG_GONE          | no connection to the server
            TRANSACTION_CONTEXT | CATALOG_GONE          | TransactionContext Error: DuckLake: Current transaction is aborted
            TRANSACTION_CONTEXT |                       | TransactionContext Error: Current transaction is aborted
            OTHER               |                       | Optimizer Error: x
            """)
    void reportIsClassifiedByItsTypeAndWords(ErrorKind kind, @Nullable Symptom symptom, String report) {
        EngineException error = EngineException.of(report);
        assertThat(error.kind()).isEqualTo(kind);
        assertThat(Stream.of(Symptom.values()).filter(error::has))
                .isEqualTo(Stream.ofNullable(symptom).toList());
    }
}
