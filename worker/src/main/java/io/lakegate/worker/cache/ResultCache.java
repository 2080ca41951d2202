package io.lakegate.worker.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Schemas;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** A worker's encoded answers. Each belongs to one snapshot, so none goes stale and there is no timer. */
public final class ResultCache {
    public static final int LARGEST_ANSWER = 2 << 20;

    private static final long MOST_BYTES = 256L << 20;
    private static final int ENTRY_BYTES = 512;
    private static final int INTERRUPT_CHECK_MILLIS = 10;

    /**
     * @param isFixed whether a transaction reads just that snapshot. Otherwise the query reads that one or a later one,
     *     which is all the same to a client that has just found that there is no later one
     * @param request the statement, its parameters, its columns and their formats, and the settings
     */
    public record Key(long snapshot, boolean isFixed, ByteBuffer request) {}

    public record Answer(List<byte[]> messages, long rows) {
        /** Says that the query is not worth waiting for: its answer is too large, or may change. */
        public static final Answer NOT_KEPT = new Answer(List.of(), -1);
    }

    private final Cache<Key, Answer> answers = Caffeine.newBuilder()
            .maximumWeight(Math.min(MOST_BYTES, Runtime.getRuntime().maxMemory() / 5))
            .weigher(ResultCache::weight)
            .executor(Runnable::run)
            .build();
    private final Map<Key, CompletableFuture<Optional<Answer>>> running = new ConcurrentHashMap<>();
    private final AtomicLong newestSnapshot = new AtomicLong();
    private final AtomicLong commitsSeen = new AtomicLong();
    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();
    private final Lazy<Determinism> engine;
    private final Metadata metadata;

    public ResultCache(Metadata metadata) {
        this.metadata = metadata;
        engine = new Lazy<>(() -> Determinism.ofEngine(metadata));
    }

    private static int weight(Key key, Answer answer) {
        int bytes = answer.messages().stream().mapToInt(part -> part.length).sum();
        return ENTRY_BYTES + key.request().capacity() + bytes;
    }

    /** It knows no view or macro of the lake, so only its no is final. */
    public Determinism withoutLake() {
        return engine.get();
    }

    public Determinism at(long snapshot, Schemas schemas) {
        return schemas.derive(
                Determinism.class, Determinism.class, () -> engine.get().withLake(metadata, snapshot));
    }

    /** Whether this worker has committed since the last call, given its count of commits. */
    public boolean isFirstSince(long commits) {
        return commitsSeen.getAndSet(commits) != commits;
    }

    /** True if there is no answer, kept or under way. The caller then runs the query, and must call {@link #ran}. */
    public boolean claim(Key key) {
        dropOlderThan(key.snapshot());
        if (answers.getIfPresent(key) != null || running.putIfAbsent(key, new CompletableFuture<>()) != null) {
            return false;
        }
        misses.increment();
        return true;
    }

    /** Otherwise the old snapshot's popular answers would keep the new one's out. */
    private void dropOlderThan(long snapshot) {
        if (newestSnapshot.getAndAccumulate(snapshot, Math::max) < snapshot) {
            answers.invalidateAll();
        }
    }

    /**
     * The kept answer, or that of the same query in another session, once it has ended. If there is neither, the
     * caller runs the query, and must then call {@link #ran}.
     */
    public Optional<Answer> find(Key key, Runnable checkInterrupt) {
        dropOlderThan(key.snapshot());
        Answer answer = answers.getIfPresent(key);
        if (answer == null) {
            CompletableFuture<Optional<Answer>> other = running.putIfAbsent(key, new CompletableFuture<>());
            if (other == null) {
                misses.increment();
                return Optional.empty();
            }
            answer = await(other, checkInterrupt).orElse(Answer.NOT_KEPT);
        }
        (answer.rows() < 0 ? misses : hits).increment();
        return Optional.of(answer);
    }

    private static Optional<Answer> await(CompletableFuture<Optional<Answer>> other, Runnable checkInterrupt) {
        while (true) {
            checkInterrupt.run();
            try {
                return other.get(INTERRUPT_CHECK_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException stillRunning) {
                // The loop asks again.
            } catch (InterruptedException | ExecutionException e) {
                throw new IllegalStateException("interrupted while waiting for another session's query", e);
            }
        }
    }

    /** @param answer empty if the run tells nothing of the next: it failed, or the schemas changed */
    public void ran(Key key, Optional<Answer> answer) {
        answer.ifPresent(kept -> answers.put(key, kept));
        Objects.requireNonNull(running.remove(key)).complete(answer);
    }

    /** For a change of the catalog that makes no snapshot. */
    public void clear() {
        answers.invalidateAll();
    }

    public long hits() {
        return hits.sum();
    }

    public long misses() {
        return misses.sum();
    }
}
