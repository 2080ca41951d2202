package io.lakegate.gateway.relay;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.protocol.message.TransactionStatus;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActivityTest {
    /** A letter is a message from the client. A dot is ReadyForQuery when idle, and a plus is one in a transaction. */
    @ParameterizedTest
    @CsvSource({
        "'', ACTIVE",
        "., IDLE",
        ".Q, ACTIVE",
        ".Q., IDLE",
        ".Q+, IDLE_IN_TRANSACTION",
        ".QQ., ACTIVE",
        ".QQ.., IDLE",
        ".PBEH, ACTIVE",
        ".PBEHQ., IDLE",
        ".PBESBES., ACTIVE",
        ".PBESBE., ACTIVE",
        ".PBESBES.., IDLE",
        ".H, IDLE",
        ".Qddc, ACTIVE",
        ".Qddc., IDLE",
        ".Qd.ddc, IDLE",
        ".PBESdd, ACTIVE",
        ".PBESddcS, ACTIVE",
        ".PBESddcS., IDLE",
        ".PBESdSdfS., IDLE",
        ".PBES.ddc, IDLE"
    })
    void stateFollowsTheConversation(String conversation, SessionState expected) {
        Activity activity = new Activity();
        for (char step : conversation.toCharArray()) {
            switch (step) {
                case '.' -> activity.workerReady(TransactionStatus.IDLE);
                case '+' -> activity.workerReady(TransactionStatus.IN_TRANSACTION);
                default -> activity.clientSent(step);
            }
        }
        assertThat(activity.state()).isEqualTo(expected);
    }
}
