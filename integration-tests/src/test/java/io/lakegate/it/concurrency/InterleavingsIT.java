package io.lakegate.it.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Product;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Plays each script of {@code resources/interleavings} on PostgreSQL, on one worker and on two. */
class InterleavingsIT {
    private static final Pattern CHOSEN = Pattern.compile(System.getProperty("lakegate.scripts", ""));
    private static final List<String> SERVERS =
            List.of(System.getProperty("lakegate.on", "one-worker,two-workers").split(","));
    private static final String POSTGRES = "postgres";

    /** To keep the whole suite short, the scripts take turns on the two kinds of Lakegate. */
    private static final boolean TAKES_TURNS = System.getProperty("lakegate.test.fork") != null;

    private static Cast oracle;
    private static TwoWorkers lake;
    private static List<Cast> casts;

    @BeforeAll
    static void start() {
        Endpoint postgres = Postgres.shared().freshDatabase();
        postgres.execute("ALTER DATABASE %s SET deadlock_timeout = '100ms'".formatted(postgres.database()));
        oracle = Cast.at(POSTGRES, postgres);
        lake = SERVERS.equals(List.of(POSTGRES)) ? null : new TwoWorkers((Cast.SIZE + 1) / 2);
        casts = SERVERS.stream()
                .map(name -> switch (name) {
                    case POSTGRES -> Cast.at(name, Postgres.shared().freshDatabase());
                    case "one-worker" -> Cast.at(name, lake.onOneWorker());
                    case "two-workers" -> new Cast(name, lake::alternating);
                    default -> throw new IllegalArgumentException("lakegate.on cannot be " + name);
                })
                .toList();
    }

    @AfterAll
    static void stop() {
        oracle.close();
        casts.forEach(Cast::close);
        if (lake != null) {
            lake.close();
        }
    }

    @TestFactory
    Stream<DynamicTest> endsAsOnPostgres() throws IOException {
        try (Stream<Path> files =
                Files.list(Product.CHECKOUT.resolve("integration-tests/src/test/resources/interleavings"))) {
            List<Script> scripts = files.sorted()
                    .flatMap(file -> Script.read(file).stream())
                    .filter(script -> CHOSEN.matcher(script.name()).find())
                    .toList();
            assertThat(scripts).as("scripts that match %s", CHOSEN).isNotEmpty();
            return scripts.stream().map(script -> DynamicTest.dynamicTest(script.name(), () -> compare(script)));
        }
    }

    private static void compare(Script script) throws InterruptedException, ExecutionException {
        var verdict = new Verdict(script, oracle);
        List<Cast> players =
                TAKES_TURNS ? List.of(casts.get(Math.floorMod(script.name().hashCode(), casts.size()))) : casts;
        List<String> faults = new ArrayList<>();
        Function<Cast, List<Outcome>> expected =
                cast -> verdict.expected(!cast.name().equals(POSTGRES));
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Map<Cast, Future<List<Outcome>>> plays = new LinkedHashMap<>();
            players.forEach(cast -> plays.put(cast, threads.submit(() -> Play.of(cast, script, expected.apply(cast)))));
            for (Cast cast : players) {
                verdict.fault(cast.name(), expected.apply(cast), plays.get(cast).get())
                        .ifPresent(faults::add);
            }
        }
        if (!faults.isEmpty()) {
            throw new AssertionError(String.join("\n", faults));
        }
    }
}
