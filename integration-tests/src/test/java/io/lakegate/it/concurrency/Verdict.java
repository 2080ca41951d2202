package io.lakegate.it.concurrency;

import io.lakegate.it.concurrency.Script.Kind;
import io.lakegate.it.concurrency.Script.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Judges the runs of one script by what PostgreSQL does with it. */
final class Verdict {
    private static final String DEADLOCK = "40P01";
    private static final int SHOWN_IN_FULL = 30;

    private final Script script;
    private final Cast oracle;
    private final List<Outcome> onPostgres;

    Verdict(Script script, Cast oracle) {
        this.script = script;
        this.oracle = oracle;
        onPostgres = Play.of(oracle, script, List.of());
        for (int index = 0; index < onPostgres.size(); index++) {
            if (!isAsWritten(index)) {
                throw new AssertionError("%s is wrong about step %d on PostgreSQL%n%s"
                        .formatted(script.name(), index + 1, sideBySide(onPostgres, "PostgreSQL", onPostgres)));
            }
        }
    }

    /** PostgreSQL's outcomes, but for the steps that the script says are different on Lakegate. */
    List<Outcome> expected(boolean onLakegate) {
        List<Outcome> expected = new ArrayList<>(onPostgres);
        for (int index = 0; onLakegate && index < script.steps().size(); index++) {
            String answer = script.steps().get(index).onLakegate();
            if (!answer.isEmpty()) {
                expected.set(index, Outcome.of(answer));
            }
        }
        return expected;
    }

    /** What is wrong with a run, if anything. */
    Optional<String> fault(String server, List<Outcome> expected, List<Outcome> actual) {
        Optional<String> fault;
        if (script.victims().isEmpty()) {
            fault = IntStream.range(0, actual.size())
                    .filter(index -> !expected.get(index).agreesWith(actual.get(index)))
                    .mapToObj(index -> "step " + (index + 1) + " differs")
                    .findFirst();
        } else {
            fault = faultOfSurvivors(actual);
        }
        return fault.map(
                text -> "%s, %s: %s%n%s".formatted(script.name(), server, text, sideBySide(expected, server, actual)));
    }

    /** The script's marks keep a slip in its SQL from passing as an error that both servers give. */
    private boolean isAsWritten(int index) {
        Outcome outcome = onPostgres.get(index);
        if (outcome.answer().startsWith("(")) {
            return false;
        }
        if (index >= script.steps().size()) {
            return outcome.error().isEmpty();
        }
        if (!script.victims().isEmpty()) {
            return List.of("", script.victims(), "25P02").contains(outcome.error());
        }
        Step step = script.steps().get(index);
        return outcome.waited() == (step.kind() == Kind.WAITS)
                && (outcome.error().equals(step.error())
                        || (step.mayPass() && outcome.error().isEmpty()));
    }

    /** The sessions that were not failed must have the answers that they get on PostgreSQL in some serial order. */
    private Optional<String> faultOfSurvivors(List<Outcome> actual) {
        List<Character> survivors = script.sessions().stream()
                .filter(session -> answers(script, actual, session).stream()
                        .noneMatch(answer -> answer.endsWith("ERROR " + script.victims())))
                .toList();
        int victims = script.sessions().size() - survivors.size();
        if (survivors.isEmpty() || (script.victims().equals(DEADLOCK) && victims != 1)) {
            return Optional.of(victims + " sessions got " + script.victims());
        }
        return orders(survivors).anyMatch(order -> explains(script.inTurn(order), actual))
                ? Optional.empty()
                : Optional.of("no serial order of " + survivors + " gives these answers");
    }

    private boolean explains(Script serial, List<Outcome> actual) {
        int size = serial.steps().size() + serial.then().size();
        List<Outcome> inTurn = Play.of(oracle, serial, Collections.nCopies(size, Outcome.NOT_RUN));
        return serial.sessions().stream()
                        .allMatch(session -> answers(serial, inTurn, session).equals(answers(script, actual, session)))
                && inTurn.subList(serial.steps().size(), size)
                        .equals(actual.subList(script.steps().size(), actual.size()));
    }

    private static List<String> answers(Script played, List<Outcome> outcomes, char session) {
        return IntStream.range(0, played.steps().size())
                .filter(index -> played.steps().get(index).session() == session)
                .mapToObj(index -> outcomes.get(index).answer())
                .toList();
    }

    private static Stream<List<Character>> orders(List<Character> sessions) {
        if (sessions.size() == 1) {
            return Stream.of(sessions);
        }
        return sessions.stream()
                .flatMap(first -> orders(sessions.stream()
                                .filter(other -> !other.equals(first))
                                .toList())
                        .map(rest ->
                                Stream.concat(Stream.of(first), rest.stream()).toList()));
    }

    /** Of a long script, only the steps that differ are shown, each with the one before it. */
    private String sideBySide(List<Outcome> expected, String server, List<Outcome> actual) {
        IntPredicate differs =
                index -> index < actual.size() && !expected.get(index).agreesWith(actual.get(index));
        var table = new StringBuilder("       %-46s | %s%n".formatted("PostgreSQL", server));
        for (int index = 0; index < actual.size(); index++) {
            if (actual.size() <= SHOWN_IN_FULL || differs.test(index) || differs.test(index + 1)) {
                int last = index - script.steps().size();
                Outcome outcome = actual.get(index);
                table.append("%s %3d %s%n       %-46s | %s %s%n"
                        .formatted(
                                differs.test(index) ? "!" : ".",
                                index + 1,
                                last < 0
                                        ? script.steps().get(index)
                                        : "then: " + script.then().get(last),
                                expected.get(index),
                                outcome,
                                outcome.message()));
            }
        }
        return table.toString();
    }
}
