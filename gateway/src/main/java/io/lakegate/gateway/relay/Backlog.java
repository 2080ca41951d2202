package io.lakegate.gateway.relay;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * A client's messages on their way to a worker: those that wait, and those that were passed on since the session was
 * last idle. Until the worker shows a sign of life, the latter can still go to another.
 */
final class Backlog {
    private static final int MAX_BYTES = 64 * 1024;

    private final Deque<ByteBuf> waiting = new ArrayDeque<>();
    private final Deque<ByteBuf> unanswered = new ArrayDeque<>();
    private long waitingBytes;
    private long unansweredBytes;
    private boolean remembers;

    void add(ByteBuf message, boolean wasIdle) {
        if (wasIdle && waiting.isEmpty()) {
            answered();
            remembers = true;
        }
        waiting.add(message);
        waitingBytes += message.readableBytes();
    }

    boolean isEmpty() {
        return waiting.isEmpty();
    }

    boolean isFull() {
        return waitingBytes > MAX_BYTES;
    }

    char nextKind() {
        ByteBuf next = waiting.getFirst();
        return (char) next.getByte(next.readerIndex());
    }

    ByteBuf take() {
        ByteBuf message = waiting.removeFirst();
        waitingBytes -= message.readableBytes();
        unansweredBytes += message.readableBytes();
        if (unansweredBytes > MAX_BYTES) {
            answered();
        } else if (remembers) {
            unanswered.add(message.retainedDuplicate());
        }
        return message;
    }

    void answered() {
        remembers = false;
        unansweredBytes = 0;
        while (!unanswered.isEmpty()) {
            unanswered.remove().release();
        }
    }

    /** Puts back all that a dead worker was sent, if it left that unread, and only once. */
    boolean putBack(boolean leftUnread) {
        if (!remembers || !(leftUnread || unanswered.isEmpty())) {
            return false;
        }
        waitingBytes += unansweredBytes;
        while (!unanswered.isEmpty()) {
            waiting.addFirst(unanswered.removeLast());
        }
        answered();
        return true;
    }

    void putFirst(List<ByteBuf> messages) {
        for (ByteBuf message : messages.reversed()) {
            waiting.addFirst(message);
            waitingBytes += message.readableBytes();
        }
    }

    void clear() {
        answered();
        waiting.forEach(ByteBuf::release);
        waiting.clear();
        waitingBytes = 0;
    }
}
