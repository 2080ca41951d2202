package io.lakegate.gateway.relay;

import io.lakegate.protocol.message.TransactionStatus;

/**
 * Works out whether a session is in the middle of something, from the kinds of the client's messages and the worker's
 * ReadyForQuery events. Clients pipeline, so one such event does not mean that the session is idle.
 */
final class Activity {
    /** Opening the session is answered with a ReadyForQuery too. */
    private int answersOwed = 1;

    private boolean awaitingSync;
    private boolean extendedStatement;
    private boolean mayHaveCommitted;
    private int syncsSinceStatement;
    private TransactionStatus status = TransactionStatus.IDLE;

    void clientSent(char kind) {
        switch (kind) {
            case 'Q', 'F' -> {
                answersOwed++;
                awaitingSync = false;
                extendedStatement = false;
                syncsSinceStatement = 0;
            }
            case 'E' -> {
                awaitingSync = true;
                extendedStatement = true;
                syncsSinceStatement = 0;
            }
            case 'P', 'B', 'D', 'C' -> awaitingSync = true;
            case 'S' -> {
                answersOwed++;
                awaitingSync = false;
                syncsSinceStatement++;
            }
            case 'd', 'c', 'f' -> forgetSyncsInsideCopy();
            default -> {}
        }
    }

    /** A client that executes COPY sends its Sync before it learns so. The server ignores that one, and gets another. */
    private void forgetSyncsInsideCopy() {
        int ignored = Math.min(syncsSinceStatement, answersOwed);
        answersOwed -= ignored;
        awaitingSync |= ignored > 0 && extendedStatement;
        syncsSinceStatement = 0;
    }

    void workerReady(TransactionStatus reported) {
        answersOwed = Math.max(0, answersOwed - 1);
        status = reported;
        mayHaveCommitted = false;
    }

    void began() {
        status = TransactionStatus.IN_TRANSACTION;
    }

    void committing() {
        status = TransactionStatus.IDLE;
        mayHaveCommitted = true;
    }

    /** The gateway has answered the first cycle with an error. */
    void failed() {
        if (isInOneCycle()) {
            awaitingSync = false;
            syncsSinceStatement = 0;
        }
        workerReady(status == TransactionStatus.IDLE ? status : TransactionStatus.FAILED);
    }

    /** Whether the client waits for one ReadyForQuery at most, and has sent nothing past it. */
    boolean isInOneCycle() {
        return answersOwed + (awaitingSync ? 1 : 0) == 1;
    }

    /** Since the last ReadyForQuery. */
    boolean mayHaveCommitted() {
        return mayHaveCommitted;
    }

    TransactionStatus status() {
        return status;
    }

    boolean owesAnswers() {
        return answersOwed > 0;
    }

    SessionState state() {
        if (owesAnswers() || awaitingSync) {
            return SessionState.ACTIVE;
        }
        return status == TransactionStatus.IDLE ? SessionState.IDLE : SessionState.IDLE_IN_TRANSACTION;
    }
}
