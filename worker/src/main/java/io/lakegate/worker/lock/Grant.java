package io.lakegate.worker.lock;

/** How an owner came by the locks that it asked for. */
public enum Grant {
    HELD_ALREADY,
    GRANTED,
    GRANTED_AFTER_WAIT
}
