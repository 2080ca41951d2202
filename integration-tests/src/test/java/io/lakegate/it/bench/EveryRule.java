package io.lakegate.it.bench;

import io.lakegate.it.harness.WireClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Times each rule of the rule book beside PostgreSQL, and lists the rules that it has not timed. */
final class EveryRule implements Workload {
    private static final int ROWS = 250_000;
    private static final int MOST_ROUNDS = 3;

    @Override
    public String name() {
        return "rules";
    }

    @Override
    public void run(Stage stage, Report report) throws Exception {
        QueryFile file = QueryFile.read(name());
        stage.generate("samples", file.script(), ROWS);
        var calls = new RuleCalls(file);
        var times = new QueryTimes(stage, report, "Every rule", Server.POSTGRES);
        Map<String, List<String>> untimed = new TreeMap<>();
        try (WireClient lakegate = stage.session(stage.lakegate());
                WireClient postgres = stage.session(stage.postgres())) {
            lakegate.query("SET lakegate.table_cache = off").succeeded();
            for (String rule : calls.rules()) {
                Optional<String> reason = calls.entry("untimed", rule);
                if (reason.isPresent()) {
                    untimed.computeIfAbsent(reason.get(), _ -> new ArrayList<>())
                            .add(rule);
                    continue;
                }
                List<RuleCalls.Call> ofRule = calls.of(rule);
                if (ofRule.isEmpty()) {
                    report.failure(rule, new AssertionError("bench/rules.sql gives no call of it, and no reason"));
                }
                for (RuleCalls.Call call : ofRule) {
                    try {
                        if (stage.includes(call.name())) {
                            if (calls.entry("unchecked", call.name()).isEmpty()) {
                                Answers.expectRows(firstRows(postgres, call), firstRows(lakegate, call));
                            }
                            String query = "SELECT count(x) FROM (SELECT %s AS x FROM samples %s) s"
                                    .formatted(call.expression(), call.clauses());
                            List<String> counts = new ArrayList<>();
                            times.time(
                                    call.name(),
                                    1,
                                    Math.min(stage.rounds(), MOST_ROUNDS),
                                    () -> counts.add(lakegate.query(query).value()),
                                    () -> counts.add(postgres.query(query).value()));
                            if (calls.entry("unchecked", call.name()).isEmpty()) {
                                counts.forEach(count -> Answers.expect(counts.getLast(), count));
                            }
                        }
                    } catch (AssertionError failure) {
                        report.failure(call.name() + ", as " + call.expression() + ",", failure);
                    }
                }
            }
        }
        untimed.forEach((reason, rules) ->
                report.heading("Not timed, because %s: `%s`".formatted(reason, String.join(" ", rules))));
        report.figure(
                Goal.atMost("Rules, geometric mean of times over PostgreSQL's", 1, "x"), times.mean(Server.POSTGRES));
        report.figure(Goal.atMost("Rules, the worst time over PostgreSQL's", 1, "x"), times.worst(Server.POSTGRES));
        report.figure(
                Goal.atMost("Rules' signatures that are slower than PostgreSQL's", 0, ""),
                times.slowerThan(Server.POSTGRES));
    }

    private static List<String> firstRows(WireClient client, RuleCalls.Call call) {
        String order = call.clauses().isEmpty() ? "id" : "min(id)";
        return client.query("SELECT %s FROM samples WHERE id <= 200 %s ORDER BY %s"
                        .formatted(call.expression(), call.clauses(), order))
                .lines();
    }
}
