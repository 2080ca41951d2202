package io.lakegate.worker.lock;

/** What a lock is on. Locks of different spaces never conflict. */
public enum Space {
    /** A table, by its OID. */
    RELATION,
    /** Rows of a table, by its OID and their rowids. */
    ROWS,
    /** Values of a unique key. The object has the table's OID in its high half, and a hash of the key's name below. */
    KEYS,
    /** The right to write a table's files, by its OID. */
    FILES,
    /** Anything else, such as a name or a type, by a hash. */
    OBJECT,
    /** A client's own numbers. */
    ADVISORY
}
