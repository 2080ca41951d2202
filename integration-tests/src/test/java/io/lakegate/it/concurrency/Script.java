package io.lakegate.it.concurrency;

import io.lakegate.it.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One interleaving of up to four sessions, {@code a} to {@code d}. CONTRIBUTING.md describes the format.
 *
 * @param each what every session runs first
 * @param victims the SQLSTATE that may fall on other sessions than in PostgreSQL, or empty
 * @param then queries that run once every session has ended
 */
record Script(String name, List<String> setup, List<String> each, String victims, List<Step> steps, List<String> then) {
    private static final Pattern STEP =
            Pattern.compile("([a-d])(?: (waits|expires|cancels|leaves))?(?:: (.*?))?(?: => (\\w{5})(\\?)?)?");

    enum Kind {
        RUNS,
        WAITS,
        /** It waits until a timeout of its own, which may come before anyone has seen the wait. */
        EXPIRES,
        CANCELS,
        LEAVES
    }

    /**
     * @param error the SQLSTATE that PostgreSQL gives, or empty
     * @param mayPass whether PostgreSQL gives that error only in some rounds of a loop
     * @param onLakegate what Lakegate answers at once where it is meant to differ, or empty
     */
    record Step(char session, Kind kind, String sql, String error, boolean mayPass, String onLakegate) {
        Step with(String newSql, String newOnLakegate) {
            return new Step(session, kind, newSql, error, mayPass, newOnLakegate);
        }

        @Override
        public String toString() {
            return session + ": " + (sql.isEmpty() ? kind.name().toLowerCase(Locale.ROOT) : sql);
        }
    }

    static List<Script> read(Path file) {
        String topic = file.getFileName().toString().replace(".txt", "");
        String[] parts = Unchecked.get(() -> Files.readString(file)).split("(?m)^== ");
        return Stream.of(parts)
                .skip(1)
                .map(part -> parse(topic, parts[0], part))
                .toList();
    }

    List<Character> sessions() {
        return steps.stream().map(Step::session).distinct().toList();
    }

    /** The same script with only these sessions, one after another. */
    Script inTurn(List<Character> order) {
        List<Step> serial = order.stream()
                .flatMap(session -> steps.stream().filter(step -> step.session() == session))
                .toList();
        return new Script(name, setup, each, victims, serial, then);
    }

    private static Script parse(String topic, String head, String text) {
        String body = text.substring(text.indexOf('\n'));
        List<Step> steps = new ArrayList<>();
        for (String line : body.lines().toList()) {
            Matcher step = STEP.matcher(line);
            if (step.matches()) {
                steps.add(new Step(
                        step.group(1).charAt(0),
                        step.group(2) == null
                                ? Kind.RUNS
                                : Kind.valueOf(step.group(2).toUpperCase(Locale.ROOT)),
                        Objects.toString(step.group(3), ""),
                        Objects.toString(step.group(4), ""),
                        step.group(5) != null,
                        ""));
            } else if (line.startsWith("lakegate: ")) {
                Step last = steps.removeLast();
                steps.add(last.with(last.sql(), values(line, "lakegate").getFirst()));
            } else if (!line.matches("|#.*|(setup|also|each|victims|then|for): .*")) {
                throw new IllegalArgumentException(topic + " has a line that is not understood: " + line);
            }
        }
        for (String loop : values(body, "for").reversed()) {
            steps = repeated(steps, loop);
        }
        List<String> setup = new ArrayList<>(ownOrShared(body, head, "setup"));
        setup.addAll(values(body, "also"));
        return new Script(
                topic + "/" + text.lines().findFirst().orElseThrow(),
                setup,
                ownOrShared(body, head, "each"),
                String.join("", values(body, "victims")),
                steps,
                ownOrShared(body, head, "then"));
    }

    private static List<Step> repeated(List<Step> steps, String loop) {
        String[] sides = loop.split(" in ", 2);
        return Stream.of(sides[1].split(" \\| "))
                .flatMap(value ->
                        steps.stream().map(step -> step.with(step.sql().replace(sides[0], value), step.onLakegate())))
                .toList();
    }

    private static List<String> ownOrShared(String body, String head, String key) {
        List<String> own = values(body, key);
        return own.isEmpty() ? values(head, key) : own;
    }

    private static List<String> values(String text, String key) {
        return text.lines()
                .filter(line -> line.startsWith(key + ": "))
                .map(line -> line.substring(key.length() + 2))
                .toList();
    }
}
