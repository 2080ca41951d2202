package io.lakegate.it.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each file of resources/differential, a statement to a line, in one session. {@code -Dcases=regex} picks files.
 *
 * <p>Every statement must be exact, or be in known-differences.txt with its grade. One that has become exact must leave
 * that list, so the list only shrinks.
 *
 * <p>A statement that PostgreSQL fails must end in {@code -- fails: SQLSTATE}. Otherwise a typo in a line that sets a table
 * up would fail on both servers, and so would every line that reads the table, and all would pass.
 */
class DifferentialIT {
    private static final Map<Grade, Integer> TOTALS = new EnumMap<>(Grade.class);

    /** @param failure the SQLSTATE with which PostgreSQL must fail it, or empty */
    private record Case(String sql, String failure) {
        static Case of(String line) {
            String[] parts = line.split(" -- fails: ", 2);
            return new Case(parts[0], parts.length == 1 ? "" : parts[1]);
        }
    }

    private static Path folder() throws URISyntaxException {
        return Path.of(DifferentialIT.class.getResource("/differential").toURI());
    }

    private static Stream<String> allFiles() throws IOException, URISyntaxException {
        try (Stream<Path> files = Files.list(folder())) {
            return files
                    .map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".sql"))
                    .sorted()
                    .toList()
                    .stream();
        }
    }

    static Stream<String> files() throws IOException, URISyntaxException {
        return allFiles().filter(name -> name.matches("(" + System.getProperty("cases", ".*") + ").*"));
    }

    private static List<String> lines(String file) throws IOException, URISyntaxException {
        return Files.readAllLines(folder().resolve(file)).stream()
                .filter(line -> !line.isBlank() && !line.startsWith("--"))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("files")
    void answersArePostgresOrKnownToDiffer(String file) throws Exception {
        Set<String> known = Set.copyOf(lines("known-differences.txt"));
        List<String> surprises = new ArrayList<>();
        try (Comparison servers = new Comparison("cases_" + file.replaceAll("\\.sql$|\\W", ""))) {
            for (String line : lines(file)) {
                Case written = Case.of(line);
                String sql = written.sql();
                Comparison.Outcome outcome = servers.run(sql);
                String failure = Grade.failed(outcome.expected())
                        ? outcome.expected().error().sqlState()
                        : "";
                if (!failure.equals(written.failure())) {
                    surprises.add(
                            "PostgreSQL %s: %s".formatted(failure.isEmpty() ? "answers" : "gives " + failure, line));
                }
                TOTALS.merge(outcome.grade(), 1, Integer::sum);
                boolean listed = Stream.of(Grade.values()).anyMatch(grade -> known.contains(grade + " " + sql));
                if (outcome.grade() == Grade.EXACT ? listed : !known.contains(outcome.line())) {
                    surprises.add(outcome.toString());
                }
            }
        }
        assertThat(surprises)
                .withFailMessage(() -> file + "\n" + String.join("\n", surprises))
                .isEmpty();
    }

    @Test
    void everyKnownDifferenceIsStillACase() throws Exception {
        List<String> cases = new ArrayList<>();
        for (String file : allFiles().toList()) {
            lines(file).forEach(line -> cases.add(Case.of(line).sql()));
        }
        Set<String> listed = lines("known-differences.txt").stream()
                .map(line -> line.substring(line.indexOf(' ') + 1))
                .collect(Collectors.toSet());
        cases.forEach(listed::remove);
        assertThat(listed).isEmpty();
    }

    @AfterAll
    static void printScore() {
        System.out.println("Statements by grade: " + TOTALS);
    }
}
