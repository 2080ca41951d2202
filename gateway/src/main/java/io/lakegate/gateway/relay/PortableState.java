package io.lakegate.gateway.relay;

import io.lakegate.protocol.link.SessionEvent.Kept;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** What a session takes along to its next worker, and what ties it to the present one. The gateway reads none of it. */
final class PortableState {
    private static final long MAX_BYTES = 4 << 20;
    private static final int BYTES_PER_FIELD = 48;
    private static final long MAX_BYTES_IN_ALL = Runtime.getRuntime().maxMemory() / 4;
    private static final AtomicLong BYTES_IN_ALL = new AtomicLong();

    private final Map<String, Kept> kept = new HashMap<>();
    private long bytes;
    private boolean overflowed;
    private String ties = "";

    void keep(Kept item) {
        if (overflowed) {
            return;
        }
        Kept old = item.fields().isEmpty() ? kept.remove(item.key()) : kept.put(item.key(), item);
        long growth = size(item) - (old == null ? 0 : size(old));
        bytes += growth;
        if (BYTES_IN_ALL.addAndGet(growth) > MAX_BYTES_IN_ALL || bytes > MAX_BYTES) {
            release();
        }
    }

    private static long size(Kept item) {
        long size = item.fields().isEmpty() ? 0 : item.key().length();
        for (String field : item.fields()) {
            size += field.length() + BYTES_PER_FIELD;
        }
        return size;
    }

    void tie(String what) {
        ties = what;
    }

    /** What only the present worker has, in words, or empty if the session can move. */
    String ties() {
        return ties.isEmpty() && overflowed ? "prepared statements and settings" : ties;
    }

    List<Kept> all() {
        return List.copyOf(kept.values());
    }

    void release() {
        overflowed = true;
        kept.clear();
        BYTES_IN_ALL.addAndGet(-bytes);
        bytes = 0;
    }
}
