package io.lakegate.worker.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.schema.Lazy;
import io.lakegate.worker.sql.schema.Schemas;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongPredicate;

/** A worker's encoded answers. Each holds until one of its tables changes, so there is no timer. */
public final class ResultCache {
    public static final int LARGEST_ANSWER = 2 << 20;

    private static final long MOST_BYTES = 256L << 20;
    private static final int ENTRY_BYTES = 512;
    private static final int INTERRUPT_CHECK_MILLIS = 10;

    /**
     * @param isFixed whether a transaction reads just one snapshot. Otherwise a query reads the one that it has seen or a
     *     later one, which is all the same to a client that has just found its tables unchanged
     * @param request the statement, its parameters, its columns and their formats, and the settings
     */
    public record Key(boolean isFixed, ByteBuffer request) {}

    /** A run of a query, which may not have ended. It has no answer if it tells nothing of the next run. */
    public record Run(long snapshot, CompletableFuture<Optional<Answer>> answer) {
        public Run(long snapshot) {
            this(snapshot, new CompletableFuture<>());
        }
    }

    public record Answer(List<byte[]> messages, long rows) {
        /** Says that the query is not worth waiting for: its answer is too large, or may change. */
        public static final Answer NOT_KEPT = new Answer(List.of(), -1);
    }

    private final Cache<Key, Run> runs = Caffeine.newBuilder()
            .maximumWeight(Math.min(MOST_BYTES, Runtime.getRuntime().maxMemory() / 5))
            .weigher(ResultCache::weight)
            .executor(Runnable::run)
            .build();

    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();
    private final Lazy<Determinism> engine;
    private final Metadata metadata;

    public ResultCache(Metadata metadata) {
        this.metadata = metadata;
        engine = new Lazy<>(() -> Determinism.ofEngine(metadata));
    }

    private static int weight(Key key, Run run) {
        List<byte[]> messages =
                run.answer().getNow(Optional.empty()).map(Answer::messages).orElse(List.of());
        return ENTRY_BYTES
                + key.request().capacity()
                + messages.stream().mapToInt(part -> part.length).sum();
    }

    /** It knows no view or macro of the lake, so only its no is final. */
    public Determinism withoutLake() {
        return engine.get();
    }

    public Determinism at(long snapshot, Schemas schemas) {
        return schemas.derive(
                Determinism.class, Determinism.class, () -> engine.get().withLake(metadata, snapshot));
    }

    public boolean knows(Key key) {
        return runs.asMap().containsKey(key);
    }

    /**
     * The kept answer, or that of the same query in another session, once it has ended. If there is neither, the caller
     * makes its own run, and must then call {@link #ran}.
     *
     * @param serves whether an answer from that snapshot is the caller's too
     */
    public Optional<Answer> find(Key key, Run own, LongPredicate serves, Runnable checkInterrupt) {
        Run chosen = runs.asMap().merge(key, own, (other, _) -> serves.test(other.snapshot()) ? other : own);
        Optional<Answer> answer = chosen.equals(own)
                ? Optional.empty()
                : Optional.of(await(chosen.answer(), checkInterrupt).orElse(Answer.NOT_KEPT));
        (answer.filter(found -> found.rows() >= 0).isPresent() ? hits : misses).increment();
        return answer;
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
    public void ran(Key key, Run run, Optional<Answer> answer) {
        run.answer().complete(answer);
        // Entering it again has it weighed again.
        runs.asMap().computeIfPresent(key, (_, kept) -> kept.equals(run) && answer.isEmpty() ? null : kept);
    }

    public long hits() {
        return hits.sum();
    }

    public long misses() {
        return misses.sum();
    }
}
