package io.lakegate.worker.result;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.link.FrameReader;
import io.lakegate.protocol.link.SessionEvent;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.message.Severity;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A session's socket to the gateway. Writes block while the client is slow, which is what bounds a result's memory. */
public final class ClientLink {
    /** Rows are sent on once this many bytes have gathered. */
    public static final int ENVELOPE_SIZE = 256 * 1024;

    /** A message's kind and length. */
    static final int HEADER = 5;

    private static final int IDLE_CAPACITY = 16 * 1024;

    /** The gateway has closed the session, or died. */
    public static final class Closed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public Closed() {
            super(null, null, false, false);
        }
    }

    private final ByteChannel channel;
    private final FrameReader frames;
    private final WireBuffer out = new WireBuffer(IDLE_CAPACITY);
    private final WireBuffer events = new WireBuffer();

    private Runnable beforeSending = () -> {};
    private long sends;
    private volatile boolean stuck;
    private volatile boolean committing;
    private volatile boolean hasLeft;

    public ClientLink(ByteChannel channel) {
        this.channel = channel;
        frames = new FrameReader(channel);
        out.beginMessage(SessionEvent.OUTPUT);
    }

    public FrameReader.Frame read() {
        try {
            return Optional.ofNullable(frames.next()).orElseThrow(Closed::new);
        } catch (IOException e) {
            throw new Closed();
        }
    }

    /** Waits for the next frame, and gives its kind without taking it. The last frame's body is no longer valid. */
    public char peek() {
        try {
            int kind = frames.peek();
            if (kind < 0) {
                throw new Closed();
            }
            return (char) kind;
        } catch (IOException e) {
            throw new Closed();
        }
    }

    /** Waits for the next frame, and says whether Sync is the next that matters. Drivers put Flush or Close before it. */
    public boolean syncsNext() {
        peek();
        return frames.arrivedAfter("HC") == 'S';
    }

    /** Whether a Bind of the unnamed statement and portal has arrived, and then their Execute, with at most a Describe between. */
    public boolean runsUnnamedNext() {
        ByteBuffer next = frames.unread();
        if (!skip(next, "B\0\0")) {
            return false;
        }
        skip(next, "DP\0");
        return skip(next, "E\0");
    }

    /** Passes a whole frame, if its kind and the start of its body are these. */
    private static boolean skip(ByteBuffer frames, String start) {
        int at = frames.position();
        int length = frames.remaining() < HEADER ? 0 : frames.getInt(at + 1);
        if (length >= frames.remaining() || length < 3 + start.length()) {
            return false;
        }
        for (int i = 0; i < start.length(); i++) {
            if (frames.get(i == 0 ? at : at + 4 + i) != start.charAt(i)) {
                return false;
            }
        }
        frames.position(at + 1 + length);
        return true;
    }

    /** An action that drops the output written from now on, unless some has been sent by then. */
    public Runnable retraction() {
        long sendsBefore = sends;
        int size = out.size();
        return () -> {
            if (sends == sendsBefore) {
                out.resize(size);
            }
        };
    }

    /** Whether nothing has arrived past the last frame. */
    public boolean isCaughtUp() {
        return frames.arrivedAfter("") < 0;
    }

    /** Where the client's messages go. It holds whole messages whenever it is flushed. */
    public WireBuffer out() {
        return out;
    }

    public void report(Severity severity, SqlException report) {
        BackendMessages.report(out, severity, report);
    }

    public void signal(BackendMessages.Signal signal) {
        BackendMessages.signal(out, signal);
    }

    public void tell(SessionEvent event) {
        event.write(events);
    }

    /** The action may add events. */
    public void beforeSending(Runnable action) {
        beforeSending = action;
    }

    /** Sends the event at once, and none of the output, which may yet be taken back. */
    public synchronized void announce(SessionEvent event) {
        WireBuffer alone = new WireBuffer();
        event.write(alone);
        write(alone, 0);
    }

    /** Until the output has been sent that tells how the commit went, nobody else may answer the client. */
    public synchronized void beginCommit() {
        requireNotStuck();
        committing = true;
    }

    /** Between two statements of one cycle, so that the second can be cancelled without hiding the first one's commit. */
    public void acknowledgeCommit() {
        if (committing) {
            flush();
            committing = false;
        }
    }

    /** Whether the client has been told that its statement is cancelled. */
    public synchronized boolean isStuck() {
        return stuck;
    }

    public void requireNotStuck() {
        if (stuck) {
            throw SqlState.QUERY_CANCELED.error("canceling statement due to user request");
        }
    }

    /** For another thread. True if no commit is under way, and then none will begin. */
    public synchronized boolean forbidCommits() {
        stuck |= !committing;
        return stuck;
    }

    /** For another thread. If it returns true, nothing is committed afterwards, until the session is ready again. */
    public synchronized boolean reportStuck(SessionEvent.Stuck event, BooleanSupplier stillStuck) {
        if (stuck || !stillStuck.getAsBoolean() || !forbidCommits()) {
            return false;
        }
        hasLeft = event.leaves();
        announce(event);
        return true;
    }

    public void flushIfFull() {
        if (out.size() >= ENVELOPE_SIZE) {
            flush();
        }
    }

    /** Flushes, and gives back the memory that a large result took. */
    public void flushAndShrink() {
        flush();
        if (hasLeft) {
            // The rest of its pipeline runs elsewhere.
            throw new Closed();
        }
        stuck = false;
        committing = false;
        out.clear(IDLE_CAPACITY);
        out.beginMessage(SessionEvent.OUTPUT);
    }

    public void flush() {
        beforeSending.run();
        sends++;
        int start = out.size() == HEADER ? HEADER : 0;
        out.endMessage(1);
        out.putBytes(events.array(), 0, events.size());
        events.resize(0);
        write(out, start);
        out.resize(0);
        out.beginMessage(SessionEvent.OUTPUT);
    }

    /** In pieces, because the JDK copies each write into a direct buffer of its size and keeps that buffer. */
    private synchronized void write(WireBuffer bytes, int from) {
        try {
            for (int at = from; at < bytes.size(); ) {
                at += channel.write(ByteBuffer.wrap(bytes.array(), at, Math.min(bytes.size() - at, 2 * ENVELOPE_SIZE)));
            }
        } catch (IOException e) {
            throw new Closed();
        }
    }
}
