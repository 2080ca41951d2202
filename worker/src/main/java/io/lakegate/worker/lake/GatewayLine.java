package io.lakegate.worker.lake;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.ControlReply;
import io.lakegate.protocol.link.ControlRequest;
import io.lakegate.protocol.link.Topic;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** Asks the gateway what only it knows, on behalf of a session. Any thread may call it. */
public final class GatewayLine {
    private static final int PATIENCE_SECONDS = 10;

    private final Consumer<ControlReply> link;
    private final AtomicInteger lastId = new AtomicInteger();
    private final Map<Integer, CompletableFuture<List<List<String>>>> open = new ConcurrentHashMap<>();

    public GatewayLine(Consumer<ControlReply> link) {
        this.link = link;
    }

    public List<List<String>> ask(int pid, Topic topic, int target) {
        try {
            return send(pid, topic, target)
                    .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
                    .join();
        } catch (CompletionException e) {
            throw new SqlException(SqlState.CONNECTION_FAILURE, "the gateway did not answer its worker", e);
        }
    }

    /** A caller that gives up must cancel the answer. */
    CompletableFuture<List<List<String>>> send(int pid, Topic topic, int target) {
        int id = lastId.incrementAndGet();
        CompletableFuture<List<List<String>>> answer = new CompletableFuture<>();
        open.put(id, answer);
        var _ = answer.whenComplete((_, _) -> open.remove(id));
        link.accept(new ControlReply.Question(id, pid, topic, target));
        return answer;
    }

    public void answered(ControlRequest.Answer answer) {
        Optional.ofNullable(open.get(answer.id())).ifPresent(waiting -> waiting.complete(answer.rows()));
    }
}
