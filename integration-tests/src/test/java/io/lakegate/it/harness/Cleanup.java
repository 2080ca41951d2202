package io.lakegate.it.harness;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Ends what the run started when its JVM exits, newest first, so that a server stops before its folder goes. */
public final class Cleanup {
    private static final Deque<AutoCloseable> PENDING = new ConcurrentLinkedDeque<>();

    private static volatile boolean begun;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(Cleanup::closeAll));
    }

    private Cleanup() {}

    public static void atExit(AutoCloseable action) {
        PENDING.push(action);
    }

    static boolean hasBegun() {
        return begun;
    }

    private static void closeAll() {
        begun = true;
        for (AutoCloseable action : PENDING) {
            try {
                action.close();
            } catch (Exception | AssertionError e) {
                System.err.println("could not clean up: " + e);
            }
        }
    }
}
