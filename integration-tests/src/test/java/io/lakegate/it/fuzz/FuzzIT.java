package io.lakegate.it.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.gateway.login.ScramTarget;
import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs Jazzer on each parser: for a number of inputs from a fixed seed, or for the time that bin/test fuzz gives. */
class FuzzIT {
    private static final int SECONDS = Integer.getInteger("lakegate.fuzz.seconds", 0);
    private static final int QUICK_SEEDS = 300;
    private static final Path KEPT = Product.CHECKOUT.resolve("integration-tests/target/fuzz");

    enum Parser {
        FRAMES(FrameTarget.class, Seeds::frames, 3_000, 5),
        SCRAM(ScramTarget.class, Seeds::logins, 3_000, 5),
        VALUES(ValueTarget.class, Seeds::values, 10_000, 20),
        COPY(CopyTarget.class, Seeds::copies, 3_000, 10),
        SQL(SqlTarget.class, Seeds::sql, 1_000, 60);

        private final Class<?> target;
        private final Supplier<List<byte[]>> seeds;
        private final int runs;
        private final int percentOfTime;

        Parser(Class<?> target, Supplier<List<byte[]>> seeds, int runs, int percentOfTime) {
            this.target = target;
            this.seeds = seeds;
            this.runs = runs;
            this.percentOfTime = percentOfTime;
        }
    }

    @ParameterizedTest
    @EnumSource
    @Timeout(value = 365, unit = TimeUnit.DAYS)
    void anyInputIsReadOrCleanlyRefused(Parser parser) throws IOException {
        Path kept = Files.createDirectories(KEPT.resolve(parser.name().toLowerCase(Locale.ROOT)));
        Path corpus = SECONDS == 0 ? Scratch.directory() : Files.createDirectories(kept.resolve("corpus"));
        List<byte[]> seeds = parser.seeds.get();
        for (int i = 0; i < seeds.size(); i += SECONDS == 0 ? Math.ceilDiv(seeds.size(), QUICK_SEEDS) : 1) {
            Files.write(corpus.resolve("seed-" + i), seeds.get(i));
        }
        Command jazzer = jazzer(parser).in(kept).timeout(Duration.ofMinutes(10).plusSeconds(2L * SECONDS));
        if (SECONDS == 0) {
            jazzer.arguments("-seed=1", "-runs=" + parser.runs);
        } else {
            jazzer.arguments("-max_total_time=" + Math.max(1, SECONDS * parser.percentOfTime / 100));
        }

        Output output = jazzer.arguments(corpus.toString()).run();

        String log = output.out() + output.err();
        Files.writeString(kept.resolve("log"), log);
        List<String> faults = log.lines()
                .filter(line -> line.matches("== Java Exception.*|.*ERROR: libFuzzer.*"))
                .toList();
        assertThat(faults).as("faults, whose traces and inputs are in %s", kept).isEmpty();
        output.succeeded();
    }

    /** The stack is as large as a session's. */
    private static Command jazzer(Parser parser) {
        return Command.of(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString())
                .arguments("-Xmx512m", "-Xss16m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
                .arguments("-XX:-OmitStackTraceInFastThrow", "-XX:+EnableDynamicAgentLoading")
                .arguments("--enable-native-access=ALL-UNNAMED", "-Dlakegate.checkout=" + Product.CHECKOUT)
                .arguments("-cp", System.getProperty("java.class.path"), "com.code_intelligence.jazzer.Jazzer")
                .arguments("--target_class=" + parser.target.getName(), "--instrumentation_includes=io.lakegate.**")
                .arguments("--custom_hook_includes=io.lakegate.**", "--keep_going=50", "-max_len=4096", "-timeout=60");
    }
}
