package io.lakegate.worker.lake;

import io.lakegate.config.Role;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.ControlReply;
import io.lakegate.protocol.link.ControlRequest;
import io.lakegate.protocol.link.SqlLogin;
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
import java.util.stream.Collectors;

/** Asks the gateway what only it knows, on behalf of a session. Any thread may call it. */
public final class GatewayLine {
    private static final int PATIENCE_SECONDS = 10;

    /** Longer than the gateway waits for its control database. */
    private static final int LOGIN_PATIENCE_SECONDS = 30;

    private final Consumer<ControlReply> link;
    private final AtomicInteger lastId = new AtomicInteger();
    private final Map<Integer, CompletableFuture<List<List<String>>>> open = new ConcurrentHashMap<>();

    private volatile Map<String, Role> accounts = Map.of();
    private volatile Map<String, Long> statementLimits = Map.of();

    public GatewayLine(Consumer<ControlReply> link) {
        this.link = link;
    }

    /** The users of the configuration file that have a role in this tenant. */
    public Map<String, Role> accounts() {
        return accounts;
    }

    /** How long a statement of this user's may take, whatever the session's settings are. Zero is no limit. */
    public long statementMillis(String user) {
        return statementLimits.getOrDefault(user, 0L);
    }

    public void follow(ControlRequest.Accounts told) {
        accounts = told.all().stream()
                .collect(Collectors.toUnmodifiableMap(ControlRequest.Account::name, one -> Role.withKey(one.role())));
        statementLimits = told.all().stream()
                .collect(Collectors.toUnmodifiableMap(
                        ControlRequest.Account::name, ControlRequest.Account::statementMillis));
    }

    /** Stores the login by its id, in the place of any other of that name. It returns once that is committed. */
    public void putLogin(int pid, SqlLogin login) {
        changeLogin(pid, Topic.PUT_LOGIN, login.fields());
    }

    /** It returns once that is committed. A login that is absent is no fault. */
    public void removeLogin(int pid, String id) {
        changeLogin(pid, Topic.REMOVE_LOGIN, List.of(id));
    }

    private void changeLogin(int pid, Topic topic, List<String> arguments) {
        String outcome = await(send(pid, topic, arguments), LOGIN_PATIENCE_SECONDS)
                .getFirst()
                .getFirst();
        if (!outcome.equals(Topic.DONE)) {
            throw SqlState.IO_ERROR.error("could not store the role's login: " + outcome);
        }
    }

    public List<List<String>> ask(int pid, Topic topic, int target) {
        return await(send(pid, topic, List.of(Integer.toString(target))), PATIENCE_SECONDS);
    }

    private static List<List<String>> await(CompletableFuture<List<List<String>>> answer, int seconds) {
        try {
            return answer.orTimeout(seconds, TimeUnit.SECONDS).join();
        } catch (CompletionException e) {
            throw new SqlException(SqlState.CONNECTION_FAILURE, "the gateway did not answer its worker", e);
        }
    }

    /** A caller that gives up must cancel the answer. */
    CompletableFuture<List<List<String>>> send(int pid, Topic topic, List<String> arguments) {
        int id = lastId.incrementAndGet();
        CompletableFuture<List<List<String>>> answer = new CompletableFuture<>();
        open.put(id, answer);
        var _ = answer.whenComplete((_, _) -> open.remove(id));
        link.accept(new ControlReply.Question(id, pid, topic, arguments));
        return answer;
    }

    public void answered(ControlRequest.Answer answer) {
        Optional.ofNullable(open.get(answer.id())).ifPresent(waiting -> waiting.complete(answer.rows()));
    }
}
