package io.lakegate.it.generated;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.generated.HistoryRun.Difference;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * A table has PostgreSQL's rows after any history: now, at its old snapshots, and for a plain DuckDB. A round is one
 * history, and its seed also chooses the catalog, and whether rows are inlined.
 */
class HistoriesIT {
    private static final int QUICK_ROUNDS = 5;
    private static final int CHOICES_IN_A_ROUND = 40;
    private static final int SECONDS_TO_SHRINK = 90;
    private static final int MOST_FAILURES = Integer.getInteger("lakegate.fuzz.failures", 3);
    private static final List<String> TENANTS = List.of("duckdb", "postgres", "duckdb_inlining", "postgres_inlining");

    /** A lake grows slower with each table that it has had, so a long run starts again with new ones. */
    private static final int ROUNDS_OF_A_LAKE = 100;

    private final Endpoint oracle = Postgres.shared().freshDatabase();
    private final Path copies = Scratch.directory();
    private final Map<String, Endpoint> catalogs = new HashMap<>();
    private final Map<String, Integer> refusals = new TreeMap<>();
    private int played;

    @AutoClose
    private Gateway gateway;

    @Test
    @Timeout(value = 365, unit = TimeUnit.DAYS)
    void generatedHistoriesLeavePostgresRows() throws SQLException {
        List<String> failures = new ArrayList<>();
        int rounds = 0;
        for (long seed : Seeds.of("HistoriesIT", QUICK_ROUNDS)) {
            if (rounds++ % ROUNDS_OF_A_LAKE == 0) {
                startLakes();
            }
            String tenant = TENANTS.get(Math.floorMod(seed, TENANTS.size()));
            List<Event> history = new ArrayList<>();
            Optional<Difference> difference = generate(seed, tenant, history);
            played += history.size();
            if (difference.isPresent()) {
                failures.add("%s, on %s\n%s"
                        .formatted(
                                Seeds.howToRepeat("HistoriesIT", seed),
                                tenant,
                                shrunk(tenant, history, difference.get())));
                System.out.println(failures.getLast());
                if (failures.size() >= MOST_FAILURES) {
                    break;
                }
            }
        }
        System.out.printf("Generated histories: %d, of %d events. Refused: %s%n", rounds, played, refusals);
        assertThat(failures).isEmpty();
        assertThat(refusals.values().stream().mapToInt(count -> count).sum())
                .as("events refused")
                .isLessThan(played / 20);
    }

    @Test
    void aListMayBeAddedBetweenTwoInlinedInserts() {
        startGateway();
        List<Event> history = List.of(
                new Event.Both("CREATE TABLE t (id integer); BEGIN; INSERT INTO t SELECT 1"),
                new Event.Both("ALTER TABLE t ADD a integer[]; INSERT INTO t SELECT 2, '{7}'; COMMIT"),
                new Event.Both("SELECT * FROM t ORDER BY id"));

        assertThat(replay("duckdb_inlining", history)).isEmpty();
    }

    private void startLakes() {
        startGateway();
        TENANTS.forEach(
                tenant -> lake(tenant).execute("CALL ducklake_set_option('lake', 'parquet_row_group_size', 2048)"));
    }

    private void startGateway() {
        if (gateway != null) {
            gateway.close();
        }
        StringBuilder tenants = new StringBuilder();
        for (String tenant : TENANTS) {
            tenants.append("  %s:\n    lake: {alias: lake, data_inlining_row_limit: %d}\n"
                    .formatted(tenant, tenant.endsWith("inlining") ? 10 : 0));
            if (tenant.startsWith("postgres")) {
                catalogs.put(tenant, Postgres.shared().freshDatabase());
                tenants.append(
                        "    catalog: %s\n".formatted(catalogs.get(tenant).catalogYaml()));
            }
        }
        gateway = Gateway.start("users:\n  u: {password: p, tenants: {%s}}\ntenants:\n%s"
                .formatted(TENANTS.stream().map(tenant -> tenant + ": owner").collect(joining(", ")), tenants));
    }

    private Endpoint lake(String tenant) {
        return gateway.endpoint(tenant, "u", "p");
    }

    /** Plays each event as it is chosen, since the next choice depends on the table. It stops at a difference. */
    private Optional<Difference> generate(long seed, String tenant, List<Event> history) throws SQLException {
        HistoryGenerator generator = new HistoryGenerator(new SplittableRandom(seed));
        try (HistoryRun run = begin(tenant)) {
            Optional<Difference> difference = Optional.empty();
            for (int i = 0; i < CHOICES_IN_A_ROUND && difference.isEmpty(); i++) {
                List<Event> events = run.status() == 'E'
                        ? List.of(generator.recover())
                        : run.table()
                                .map(table -> generator.next(table, run.status() == 'T'))
                                .orElseGet(generator::start);
                difference = play(run, events, history);
            }
            difference = difference
                    .or(() -> play(run, List.of(new Event.Both("COMMIT")), history))
                    .or(() -> play(run, run.table().map(generator::finish).orElse(List.of()), history));
            run.refusals().forEach(refusal -> refusals.merge(refusal, 1, Integer::sum));
            return difference;
        }
    }

    private static Optional<Difference> play(HistoryRun run, List<Event> events, List<Event> played) {
        for (Event event : events) {
            played.add(event);
            Optional<Difference> difference = run.play(event);
            if (difference.isPresent()) {
                return difference;
            }
        }
        return Optional.empty();
    }

    private String shrunk(String tenant, List<Event> history, Difference found) {
        Instant end = Instant.now().plusSeconds(SECONDS_TO_SHRINK);
        List<Event> shortest = Shrinking.list(
                history,
                fewer -> Instant.now().isBefore(end)
                        && replay(tenant, fewer)
                                .filter(difference -> difference.kind().equals(found.kind()))
                                .isPresent());
        Difference last = replay(tenant, shortest).orElse(found);
        return shortest.stream().map(Event::toString).collect(joining("\n", "", "\n")) + last.kind() + ": "
                + last.detail();
    }

    private Optional<Difference> replay(String tenant, List<Event> history) {
        return Unchecked.get(() -> {
            try (HistoryRun run = begin(tenant)) {
                return play(run, history, new ArrayList<>());
            }
        });
    }

    /** A failed history may have left the lake unusable. */
    private HistoryRun begin(String tenant) {
        try {
            return new HistoryRun(oracle, lake(tenant), () -> attach(tenant));
        } catch (AssertionError unusable) {
            System.out.println("Starting new lakes, since " + unusable.getMessage());
            startLakes();
            return new HistoryRun(oracle, lake(tenant), () -> attach(tenant));
        }
    }

    /** Only one process can open a catalog file, so a plain DuckDB gets a copy of it. */
    private Connection attach(String tenant) throws SQLException {
        if (catalogs.containsKey(tenant)) {
            return PlainDuckDb.attach(PlainDuckDb.target(catalogs.get(tenant)), "READ_ONLY");
        }
        Path folder = gateway.dataDirectory().resolve("tenants/" + tenant);
        for (String name : List.of("catalog.ducklake", "catalog.ducklake.wal")) {
            Unchecked.get(() -> Files.exists(folder.resolve(name))
                    ? Files.copy(folder.resolve(name), copies.resolve(name), StandardCopyOption.REPLACE_EXISTING)
                    : Files.deleteIfExists(copies.resolve(name)));
        }
        return PlainDuckDb.attach(copies.resolve("catalog.ducklake").toString(), "READ_ONLY");
    }
}
