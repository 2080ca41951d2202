package io.lakegate.worker.transaction;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.lakegate.protocol.message.TransactionStatus;
import io.lakegate.worker.transaction.TransactionState.Event;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionStateTest {
    private static TransactionState after(String events) {
        TransactionState state = new TransactionState();
        for (String event : events.split(" ")) {
            state.on(Event.valueOf(event));
        }
        return state;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ERROR                                                      | IDLE           | Idle[]
            ENGINE_BEGIN SIGN WRITE ENGINE_END                         | IDLE           | Idle[]
            BEGIN_BLOCK ERROR LEAVE_BLOCK                              | IDLE           | Idle[]
            BEGIN_BLOCK BEGIN_BLOCK                                    | IN_TRANSACTION | InBlock[engine=None[]]
            BEGIN_BLOCK ENGINE_BEGIN ERROR ENGINE_END                  | FAILED         | Failed[engine=None[]]
            BEGIN_AUTOCOMMIT ENGINE_BEGIN LEAVE_BLOCK ENGINE_END       | IDLE           | Autocommit[engine=None[]]
            BEGIN_AUTOCOMMIT ENGINE_BEGIN END_AUTOCOMMIT               | IDLE           | Implicit[engine=Open[readOnly=false, stage=READING]]
            BEGIN_BLOCK ENGINE_BEGIN SIGN WRITE LEAVE_BLOCK            | IDLE           | Implicit[engine=Open[readOnly=false, stage=WRITING]]
            ENGINE_BEGIN SIGN WRITE DEFINE SIGN WRITE BEGIN_BLOCK      | IN_TRANSACTION | InBlock[engine=Open[readOnly=false, stage=DEFINING]]
            BEGIN_BLOCK ENGINE_BEGIN SIGN ERROR ROLLBACK_TO_SAVEPOINT  | IN_TRANSACTION | InBlock[engine=Open[readOnly=false, stage=SIGNED]]
            BEGIN_BLOCK ENGINE_BEGIN_READ_ONLY SIGN WRITE ENGINE_RESTART | IN_TRANSACTION | InBlock[engine=Open[readOnly=true, stage=READING]]
            """)
    void eventsLeadToTheirState(String events, TransactionStatus status, String state) {
        assertThat(after(events).status()).isEqualTo(status);
        assertThat(after(events).client()).hasToString(state);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "WRITE",
                "ENGINE_BEGIN WRITE",
                "ENGINE_BEGIN SIGN DEFINE",
                "ENGINE_BEGIN ENGINE_BEGIN",
                "ROLLBACK_TO_SAVEPOINT",
                "END_AUTOCOMMIT",
                "BEGIN_BLOCK BEGIN_AUTOCOMMIT",
                "BEGIN_AUTOCOMMIT BEGIN_BLOCK",
                "BEGIN_BLOCK ERROR BEGIN_BLOCK"
            })
    void impossibleEventIsRefused(String events) {
        assertThatIllegalStateException().isThrownBy(() -> after(events));
    }
}
