package io.lakegate.it.generated;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Generated queries give PostgreSQL's rows. A round fills three tables and asks both servers the same queries. */
class QueriesIT {
    private static final int QUICK_ROUNDS = 6;
    private static final int QUERIES_IN_A_ROUND = 80;
    private static final int MOST_FAILURES = Integer.getInteger("lakegate.fuzz.failures", 3);
    private static final Duration LONGEST_SHRINKING = Duration.ofSeconds(30);
    private static final Set<Integer> FRACTIONAL = Set.of(701, 1700);

    /** What is not supported, an overflow, and DuckDB's limits on where a window function or aggregate may stand. */
    private static final Pattern REFUSAL = Pattern.compile("0A000|22003|42... .*(window|aggregate)");

    private enum Verdict {
        SAME,
        /** PostgreSQL has no answer. Whether a row that raises an error is ever reached depends on the plan. */
        UNANSWERED,
        /** Lakegate says that it cannot do this, or has reached a row that raises an error. */
        REFUSED,
        /** Any other error. */
        FAILED,
        WRONG
    }

    private record Outcome(Verdict verdict, String expected, String actual) {}

    @AutoClose
    private final WireClient postgres = Postgres.shared().freshSchema().wire();

    @AutoClose
    private final WireClient lakegate = SharedGateway.freshSchema().wire();

    @Test
    @Timeout(value = 365, unit = TimeUnit.DAYS)
    void generatedQueriesGivePostgresRows() {
        postgres.query("SET statement_timeout = '2s'; SET jit = off").succeeded();
        Map<Verdict, Integer> totals = new TreeMap<>();
        List<String> failures = new ArrayList<>();
        for (long seed : Seeds.of("QueriesIT", QUICK_ROUNDS)) {
            QueryGenerator generator = new QueryGenerator(new SplittableRandom(seed));
            List<String> writes = generator.writes();
            load(writes);
            for (int i = 0; i < QUERIES_IN_A_ROUND; i++) {
                Phrase query = generator.statement();
                Outcome outcome = compare(query);
                Verdict verdict = outcome.verdict();
                totals.merge(verdict, 1, Integer::sum);
                if (verdict == Verdict.WRONG || verdict == Verdict.FAILED) {
                    failures.add(Seeds.howToRepeat("QueriesIT", seed) + "\n" + shrunk(query, writes, verdict));
                    System.out.println(failures.getLast());
                }
            }
            if (failures.size() >= MOST_FAILURES) {
                break;
            }
        }
        System.out.println("Generated queries: " + totals);
        assertThat(failures).isEmpty();
        int all = totals.values().stream().mapToInt(count -> count).sum();
        assertThat(totals.get(Verdict.SAME)).as("answers compared").isGreaterThan(all * 2 / 3);
    }

    private void load(List<String> writes) {
        for (WireClient server : List.of(postgres, lakegate)) {
            server.query("DROP TABLE IF EXISTS " + String.join(", ", QueryGenerator.TABLES))
                    .succeeded();
            server.query(QueryGenerator.TABLES.stream()
                            .map(QueryGenerator::definition)
                            .collect(joining("; ")))
                    .succeeded();
            writes.forEach(write -> server.query(write).succeeded());
        }
    }

    private String shrunk(Phrase query, List<String> writes, Verdict verdict) {
        // A worker that keeps failing is restarted ever more slowly.
        Instant end = Instant.now().plus(LONGEST_SHRINKING);
        Phrase small = query.shrunk(
                candidate -> Instant.now().isBefore(end) && compare(candidate).verdict() == verdict);
        List<String> needed = Shrinking.list(writes, fewer -> {
            load(fewer);
            return compare(small).verdict() == verdict;
        });
        load(needed);
        Outcome outcome = compare(small);
        load(writes);
        return "%s;%n%s;%n  PostgreSQL: %s%n  Lakegate:   %s"
                .formatted(String.join(";\n", needed), small, outcome.expected(), outcome.actual());
    }

    private Outcome compare(Phrase query) {
        Reply expected = ask(postgres, query);
        if (failed(expected)) {
            return new Outcome(Verdict.UNANSWERED, expected.error().message(), "");
        }
        Reply actual = ask(lakegate, query);
        String rows = rows(expected);
        if (failed(actual)) {
            String error = actual.error().sqlState() + " " + actual.error().message();
            return new Outcome(REFUSAL.matcher(error).lookingAt() ? Verdict.REFUSED : Verdict.FAILED, rows, error);
        }
        return new Outcome(rows.equals(rows(actual)) ? Verdict.SAME : Verdict.WRONG, rows, rows(actual));
    }

    private static Reply ask(WireClient server, Phrase query) {
        Reply reply = server.query(query.toString());
        if (reply.status() != 'I') {
            server.query("ROLLBACK");
        }
        if (failed(reply) && !reply.error().sqlState().matches("0A.*|2.*|42.*")) {
            // The query may have ended the worker.
            await().atMost(Duration.ofMinutes(2))
                    .pollInSameThread()
                    .pollDelay(Duration.ZERO)
                    .until(() -> !failed(server.query("TABLE p")));
        }
        return reply;
    }

    private static boolean failed(Reply reply) {
        return !reply.all(Backend.ErrorResponse.class).isEmpty();
    }

    private static String rows(Reply reply) {
        List<Backend.Field> fields = reply.fields();
        return reply.rows().stream()
                .map(row -> IntStream.range(0, row.size())
                        .mapToObj(i -> cell(row.get(i), fields.get(i)))
                        .collect(joining("|")))
                .sorted()
                .collect(joining("; ", "[", "]"));
    }

    /** Of two numbers that are equal, such as 1.0 and 1 or 0 and -0, either may stand for a group. */
    private static String cell(String text, Backend.Field field) {
        if (text == null) {
            return "NULL";
        }
        return FRACTIONAL.contains(field.oid()) && text.matches("-?[.\\d]+")
                ? new BigDecimal(text).stripTrailingZeros().toPlainString()
                : text;
    }
}
