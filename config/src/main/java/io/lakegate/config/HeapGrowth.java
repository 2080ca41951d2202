package io.lakegate.config;

import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Collects a heap that has grown by half. Java 25's serial collector enlarges the old generation up to its maximum
 * before it first collects it, so the garbage of ended sessions would look like a leak.
 */
public final class HeapGrowth {
    private long settled = Runtime.getRuntime().totalMemory();

    private HeapGrowth() {}

    /** For the life of the process. */
    public static void watch() {
        var _ = Executors.newSingleThreadScheduledExecutor(
                        Thread.ofPlatform().name("heap").daemon().factory())
                .scheduleWithFixedDelay(new HeapGrowth()::check, 1, 1, TimeUnit.SECONDS);
    }

    private void check() {
        if (Runtime.getRuntime().totalMemory() > settled * 3 / 2) {
            System.gc();
            settled = Runtime.getRuntime().totalMemory();
        }
    }
}
