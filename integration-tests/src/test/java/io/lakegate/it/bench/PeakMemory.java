package io.lakegate.it.bench;

import io.lakegate.it.harness.Command;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The largest resident size of a process while this is open, sampled five times a second. */
final class PeakMemory implements AutoCloseable {
    private final ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
    private final AtomicLong peakKilobytes = new AtomicLong();
    private final ProcessHandle process;

    PeakMemory(ProcessHandle process) {
        this.process = process;
        sampler.scheduleWithFixedDelay(this::sample, 0, 200, TimeUnit.MILLISECONDS);
    }

    double megabytes() {
        sample();
        return peakKilobytes.get() / 1024.0;
    }

    @Override
    public void close() {
        sampler.close();
    }

    private void sample() {
        String resident = Command.of("ps", "-o", "rss=", "-p", "" + process.pid())
                .run()
                .succeeded()
                .out();
        peakKilobytes.accumulateAndGet(Long.parseLong(resident.strip()), Math::max);
    }
}
