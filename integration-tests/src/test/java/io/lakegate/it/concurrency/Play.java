package io.lakegate.it.concurrency;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.lakegate.it.concurrency.Script.Kind;
import io.lakegate.it.concurrency.Script.Step;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;

/**
 * One run of a script on one server. The next step starts once every statement has either ended or is blocked, as
 * {@code pg_blocking_pids} tells the watcher.
 */
final class Play {
    private static final Duration HANG = Duration.ofSeconds(8);

    /** A statement that should end may pass through a short wait, or be shown as blocked just after its release. */
    private static final int PASSING_WAIT_MILLIS = 2_000;

    private static final int POLL_MILLIS = 3;

    private record Running(int index, Future<Outcome> outcome) {}

    private final Cast cast;
    private final Script script;
    private final List<Outcome> expected;
    private final List<Outcome> outcomes;
    private final Map<Character, Running> running = new LinkedHashMap<>();
    private final Set<Character> gone = new HashSet<>();
    private int current;

    private Play(Cast cast, Script script, List<Outcome> expected) {
        this.cast = cast;
        this.script = script;
        this.expected = expected;
        outcomes = new ArrayList<>(
                Collections.nCopies(script.steps().size() + script.then().size(), Outcome.NOT_RUN));
    }

    /** The outcomes of the steps, and then of the last queries. {@code expected} is empty for the oracle's run. */
    static List<Outcome> of(Cast cast, Script script, List<Outcome> expected) {
        Play play = new Play(cast, script, expected);
        try {
            cast.prepare(script);
            play.run();
        } catch (AssertionError stopped) {
            int index = Math.min(play.current, play.outcomes.size() - 1);
            play.outcomes.set(index, Outcome.of("(stopped: " + stopped.getMessage() + ")"));
            cast.close();
        }
        return play.outcomes;
    }

    private void run() {
        for (Step step : script.steps()) {
            take(step);
            current++;
        }
        List.copyOf(running.keySet()).forEach(this::finish);
        for (char session : script.sessions()) {
            if (!gone.contains(session)) {
                cast.session(session).query("ROLLBACK; SELECT pg_advisory_unlock_all()");
            }
        }
        for (String query : script.then()) {
            outcomes.set(current, end(start(cast.watcher(), query)));
            current++;
        }
        if (!gone.isEmpty()) {
            cast.close();
        }
    }

    private void take(Step step) {
        char session = step.session();
        WireClient client = cast.session(session);
        switch (step.kind()) {
            case CANCELS -> {
                client.cancel();
                outcomes.set(current, Outcome.of(""));
                finish(session);
            }
            case LEAVES -> {
                client.close();
                gone.add(session);
                outcomes.set(current, Outcome.of(""));
                // The server learns of it in its own time, so the script goes on once all waits have ended.
                List.copyOf(running.keySet()).forEach(this::finish);
            }
            case RUNS, WAITS, EXPIRES -> {
                finish(session);
                Future<Outcome> outcome = start(client, step.sql());
                boolean shouldWait = expected.isEmpty() || !script.victims().isEmpty()
                        ? step.kind() == Kind.WAITS
                        : expected.get(current).waited();
                if (step.kind() != Kind.EXPIRES && isBlocked(session, outcome, shouldWait)) {
                    outcomes.set(current, Outcome.of("(still waits)"));
                    running.put(session, new Running(current, outcome));
                } else {
                    outcomes.set(current, end(outcome));
                }
            }
        }
        settle();
    }

    /** One statement's end can release another, so this goes round until nothing more has ended. */
    private void settle() {
        int before;
        do {
            before = running.size();
            new LinkedHashMap<>(running).forEach((session, statement) -> {
                boolean shouldWait =
                        expected.isEmpty() || expected.get(statement.index()).until() > current;
                if (!isBlocked(session, statement.outcome(), shouldWait)) {
                    finish(session);
                }
            });
        } while (running.size() < before);
    }

    private void finish(char session) {
        Running statement = running.remove(session);
        if (statement != null) {
            outcomes.set(statement.index(), end(statement.outcome()).waitedUntil(current));
        }
    }

    private boolean isBlocked(char session, Future<Outcome> outcome, boolean shouldWait) {
        long deadline = System.nanoTime() + HANG.toNanos();
        String question = "SELECT cardinality(pg_blocking_pids(%d)) > 0".formatted(cast.pid(session));
        for (int millis = shouldWait ? POLL_MILLIS : PASSING_WAIT_MILLIS;
                !endsIn(outcome, millis);
                millis = POLL_MILLIS) {
            if (cast.watcher().query(question).value().equals("t")) {
                return true;
            }
            if (System.nanoTime() > deadline) {
                throw new AssertionError(session + " neither ends nor shows in pg_blocking_pids");
            }
        }
        return false;
    }

    private static Outcome end(Future<Outcome> outcome) {
        if (!endsIn(outcome, HANG.toMillis())) {
            throw new AssertionError("a statement hangs");
        }
        return outcome.resultNow();
    }

    private static boolean endsIn(Future<Outcome> outcome, long millis) {
        try {
            outcome.get(millis, MILLISECONDS);
            return true;
        } catch (TimeoutException notYet) {
            return false;
        } catch (ExecutionException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private Future<Outcome> start(WireClient client, String text) {
        String sql = Pattern.compile("\\{([a-d])}")
                .matcher(text)
                .replaceAll(session -> "" + cast.pid(session.group(1).charAt(0)));
        var task = new FutureTask<>(() -> Outcome.of(send(client, sql), sql.contains("ORDER BY")));
        Thread.startVirtualThread(task);
        return task;
    }

    private static Reply send(WireClient client, String text) {
        String[] parts = text.split(" <<< ");
        if (parts.length == 1) {
            return client.query(text);
        }
        if (text.startsWith("COPY")) {
            String rows = parts[1].replace(" / ", "\n").replace(',', '\t') + "\n";
            return client.copyIn(parts[0], rows.getBytes(StandardCharsets.UTF_8));
        }
        List<byte[]> batch = new ArrayList<>();
        batch.add(Frontend.parse("", parts[0]));
        for (String row : parts[1].split(" / ")) {
            batch.add(Frontend.bind("", "", row.split(",")));
            batch.add(Frontend.execute(""));
        }
        batch.add(Frontend.sync());
        return client.exchange(batch.toArray(byte[][]::new));
    }
}
