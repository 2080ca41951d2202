package io.lakegate.worker.lock;

/**
 * An owner of locks, as every worker knows it.
 *
 * @param pid zero for work of no session
 */
record Party(long id, int pid) {
    boolean isSession() {
        return pid != 0;
    }
}
