package io.lakegate.gateway.pool;

import io.lakegate.protocol.link.ControlReply;
import io.lakegate.protocol.link.ControlRequest;
import io.lakegate.protocol.link.WorkerStatus;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a worker says on its control link apart from its replies: its status, and its sessions' questions. */
final class Reports {
    private static final int PATIENCE_MILLIS = 500;

    private final Consumer<ControlRequest> link;
    private final Map<Integer, WorkerLease.Answerer> answerers = new ConcurrentHashMap<>();
    private @Nullable CompletableFuture<WorkerStatus> next;
    private WorkerStatus last = WorkerStatus.UNKNOWN;
    private volatile WorkerLease.Answerer uploads = _ -> List.of(List.of("the worker does not serve yet"));
    private volatile WorkerLease.Answerer logins = _ -> List.of(List.of("this worker may not change logins"));

    Reports(Consumer<ControlRequest> link) {
        this.link = link;
    }

    /** A worker that is slow to answer is taken to be as it last was. */
    synchronized CompletableFuture<WorkerStatus> request() {
        if (next == null) {
            next = new CompletableFuture<>();
            link.accept(new ControlRequest.Report());
        }
        return next.completeOnTimeout(last, PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    }

    synchronized void received(WorkerStatus status) {
        last = status;
        if (next != null) {
            next.complete(status);
            next = null;
        }
    }

    Map<Integer, WorkerLease.Answerer> answerers() {
        return answerers;
    }

    void answerUploads(Supplier<String> outcome) {
        uploads = _ -> List.of(List.of(outcome.get()));
    }

    void answerLogins(Function<ControlReply.Question, String> outcome) {
        logins = question -> List.of(List.of(outcome.apply(question)));
    }

    /** A worker is answered only for itself, and for the sessions that are on it. */
    void asked(ControlReply.Question question) {
        WorkerLease.Answerer answerer = switch (question.topic()) {
            case UPLOAD -> uploads;
            // The lake has committed by now, so the change must be stored even if its session has just ended.
            case PUT_LOGIN, REMOVE_LOGIN -> logins;
            case SESSIONS, QUERIES, CANCEL, TERMINATE -> answerers.getOrDefault(question.pid(), _ -> List.of());
        };
        Thread.startVirtualThread(
                () -> link.accept(new ControlRequest.Answer(question.id(), answerer.answer(question))));
    }
}
