package io.lakegate.gateway.relay;

/** What a session is doing. */
enum SessionState {
    /** It has no worker yet. */
    WAITING,
    ACTIVE,
    IDLE,
    IDLE_IN_TRANSACTION,
    /** It has let its worker go. The client may still be reading the last output. */
    ENDED
}
