package io.lakegate.gateway.relay;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The messages that a worker has been sent and has yet to answer with ReadyForQuery, while they are few. */
final class Pipeline {
    private static final int MAX_BYTES = 256 * 1024;
    private static final String ENDS_A_CYCLE = "QSF";

    /** A Sync among these ends no cycle. */
    private static final String COPIES = "dcf";

    private final Deque<ByteBuf> sent = new ArrayDeque<>();
    private long bytes;
    private boolean isWhole = true;

    void add(ByteBuf message) {
        if (isWhole && bytes + message.readableBytes() <= MAX_BYTES && COPIES.indexOf(kindOf(message)) < 0) {
            sent.add(message.retainedDuplicate());
            bytes += message.readableBytes();
        } else {
            clear();
            isWhole = false;
        }
    }

    private static char kindOf(ByteBuf message) {
        return (char) message.getByte(message.readerIndex());
    }

    /** Whether it has the end of the first cycle, and all that was sent after that. */
    boolean hasLaterCycles() {
        return sent.stream().anyMatch(message -> ENDS_A_CYCLE.indexOf(kindOf(message)) >= 0);
    }

    void dropFirstCycle() {
        for (boolean ended = false; !ended && !sent.isEmpty(); ) {
            ByteBuf message = sent.remove();
            ended = ENDS_A_CYCLE.indexOf(kindOf(message)) >= 0;
            bytes -= message.readableBytes();
            message.release();
        }
    }

    /** The caller releases them. */
    List<ByteBuf> takeLaterCycles() {
        dropFirstCycle();
        List<ByteBuf> later = List.copyOf(sent);
        sent.clear();
        clear();
        return later;
    }

    void clear() {
        sent.forEach(ByteBuf::release);
        sent.clear();
        bytes = 0;
        isWhole = true;
    }
}
