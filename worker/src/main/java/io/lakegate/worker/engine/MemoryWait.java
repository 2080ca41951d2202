package io.lakegate.worker.engine;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/**
 * Waits out a shortage of memory. DuckDB's limits are for all connections together, so while one query has used them
 * up, every other fails at its next allocation. The large query fails too, and soon gives its memory back.
 */
public enum MemoryWait {
    /** For a statement or a commit, which costs something to repeat. */
    STATEMENT(12, 400),
    /** For a small query of our own. */
    QUERY(40, 50),
    /** For a ROLLBACK, without which nothing else can go on. */
    ROLLBACK(600, 50);

    private static final long FIRST_MILLIS = 50;

    private final int attempts;
    private final long longestMillis;

    MemoryWait(int attempts, long longestMillis) {
        this.attempts = attempts;
        this.longestMillis = longestMillis;
    }

    /** Runs the work, which is given the number of its attempt, and again for as long as its error may pass. */
    public <T> T retry(IntFunction<T> work, Predicate<RuntimeException> mayPass) {
        for (int attempt = 1; ; attempt++) {
            try {
                return work.apply(attempt);
            } catch (RuntimeException e) {
                if (!mayPass.test(e) || !await(attempt)) {
                    throw e;
                }
            }
        }
    }

    public void run(IntConsumer work, Predicate<RuntimeException> mayPass) {
        IntFunction<Boolean> done = attempt -> {
            work.accept(attempt);
            return true;
        };
        retry(done, mayPass);
    }

    /** Waits after the attempt with this number, from one. False if that was the last. */
    public boolean await(int attempt) {
        if (attempt >= attempts) {
            return false;
        }
        long millis = Math.min(FIRST_MILLIS << Math.min(attempt - 1, Byte.SIZE), longestMillis);
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
        return true;
    }
}
