package io.lakegate.protocol.link;

/** What a session's SQL can ask of the gateway. Each answer is rows of text, with times as in ISO 8601. */
public enum Topic {
    /** The user's sessions in the tenant: pid, application, address, start, state, its time, query, and its start. */
    SESSIONS,
    /** The user's recent statements in the tenant: pid, start, milliseconds, rows, SQLSTATE and text. */
    QUERIES,
    /** One row, which holds {@link #DONE}, {@link #NO_SUCH_SESSION} or {@link #DENIED}. */
    CANCEL,
    /** As {@link #CANCEL}. */
    TERMINATE,
    /** Asked by the worker itself: one row with {@link #DONE} once the store has all its commits so far, or why not. */
    UPLOAD,
    /** Stores the {@link SqlLogin} whose fields are the arguments. One row: {@link #DONE}, or why not. */
    PUT_LOGIN,
    /** Removes the login whose id is the argument. It is answered as {@link #PUT_LOGIN} is. */
    REMOVE_LOGIN;

    public static final String DONE = "done";
    public static final String NO_SUCH_SESSION = "no such session";
    public static final String DENIED = "denied";
}
