package io.lakegate.it.clients;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import io.lakegate.it.harness.Endpoint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * One tool's job, run in an empty database of each server. The job gives a transcript, in which a line {@code == name}
 * starts a step. Each step must read the same on both, but for the gaps that the docs name.
 */
final class Trial {
    private static final String STEP = "== ";

    private final String tool;
    private final String version;
    private final Map<String, String> gaps = new LinkedHashMap<>();

    private Trial(String tool, String version) {
        this.tool = tool;
        this.version = version;
    }

    static Trial of(String tool, String version) {
        return new Trial(tool, version);
    }

    /** For a program that cannot be installed, and whose kinds of query are sent in its place. */
    static Trial ofQueries(String tool) {
        return new Trial(tool, ClientTable.NOT_RUN);
    }

    /** A step that differs, and why. Once it is mended, it must be taken out. */
    Trial gap(String step, String reason) {
        gaps.put(step, reason);
        return this;
    }

    /** The job must fail, rather than print an error, if PostgreSQL does not do what it expects. */
    void run(Function<Endpoint, String> job) {
        ClientTable.record(tool, version, "", "**Fails** before its end");
        Databases databases = Databases.fresh();
        Map<String, String> expected = steps(job.apply(databases.postgres()));
        Map<String, String> actual = steps(job.apply(databases.lakegate()));

        List<String> faults = new ArrayList<>(expected.keySet());
        faults.removeIf(step -> gaps.containsKey(step) || expected.get(step).equals(actual.get(step)));
        String passed = expected.keySet().stream()
                .filter(step -> !gaps.containsKey(step) && !faults.contains(step))
                .collect(joining(", "));
        ClientTable.record(tool, version, passed, differences(faults));

        assertSoftly(softly -> {
            softly.assertThat(actual.keySet()).isNotEmpty().containsExactlyElementsOf(expected.keySet());
            faults.forEach(
                    step -> softly.fail("step \"%s\" %s", step, difference(expected.get(step), actual.get(step))));
            gaps.keySet()
                    .forEach(step -> softly.assertThat(actual.get(step))
                            .as("the gap \"%s\"", step)
                            .isNotEqualTo(expected.get(step)));
        });
    }

    private String differences(List<String> faults) {
        List<String> all = new ArrayList<>();
        faults.forEach(step -> all.add("**%s** fails.".formatted(step)));
        gaps.forEach((step, reason) -> all.add("**%s**: %s.".formatted(step, reason)));
        return all.isEmpty() ? "None" : String.join(" ", all);
    }

    private static String difference(String expected, String actual) {
        List<String> ours = String.valueOf(actual).lines().toList();
        List<String> theirs = expected.lines().toList();
        int same = 0;
        while (same < Math.min(ours.size(), theirs.size()) && ours.get(same).equals(theirs.get(same))) {
            same++;
        }
        return "differs from its line %d%nPostgreSQL:%n%s%nLakegate:%n%s"
                .formatted(same + 1, excerpt(theirs, same), excerpt(ours, same));
    }

    private static String excerpt(List<String> lines, int from) {
        return lines.stream().skip(from).limit(12).collect(joining("\n"));
    }

    private static Map<String, String> steps(String transcript) {
        Map<String, String> steps = new LinkedHashMap<>();
        String step = "start";
        for (String line : transcript.lines().toList()) {
            boolean starts = line.startsWith(STEP);
            step = starts ? line.substring(STEP.length()) : step;
            steps.merge(step, starts ? "" : line + "\n", String::concat);
        }
        return steps;
    }
}
