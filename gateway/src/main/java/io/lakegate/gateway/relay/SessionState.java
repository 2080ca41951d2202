package io.lakegate.gateway.relay;

/** What a session is doing. */
enum SessionState {
    /** Its login or statement waits for a worker, or for its turn to run. */
    WAITING,
    ACTIVE,
    IDLE,
    IDLE_IN_TRANSACTION,
    /** It is idle, and has given its place on a worker back. */
    PARKED,
    /** It has let its worker go. The client may still be reading the last output. */
    ENDED
}
