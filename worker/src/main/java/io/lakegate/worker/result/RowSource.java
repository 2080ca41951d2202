package io.lakegate.worker.result;

/** Rows that have not been sent yet. */
public interface RowSource extends AutoCloseable {
    /** Sends up to {@code limit} rows and returns how many. Fewer than the limit means that none are left. */
    long send(ClientLink client, long limit);

    @Override
    void close();
}
