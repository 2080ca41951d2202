package io.lakegate.it.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(
        name = "bin/bench",
        description = "Measures Lakegate beside PostgreSQL and embedded DuckDB. Exits with 1 on a wrong answer.",
        sortOptions = false,
        showDefaultValues = true)
public final class Bench implements Callable<Integer> {
    private static final List<Workload> WORKLOADS = List.of(
            new BulkRead(),
            new BulkForms(),
            new PreparedSelect(),
            new LoginAndQuery(),
            TpchQueries.PLAIN,
            TpchQueries.BESIDE_POSTGRES,
            new TpcdsQueries(),
            ListedQueries.EXPRESSIONS,
            ListedQueries.CLICKS,
            new EveryRule(),
            new PointQuery(),
            new Dashboard(),
            new BesideScans(),
            new ColdStart(),
            new Growth(),
            new Encoders(),
            new SlowClientMemory(),
            new IdleConnections(),
            new CopyLoad(),
            new CopyMemory(),
            new PipelinedInserts(),
            new ConcurrentInserts(),
            new Upsert(),
            new BatchChanges(),
            new ConcurrentUpserts(),
            new Pgbench(1),
            new Pgbench(10),
            new DistantReads(),
            new DistantWriters(),
            new CopyWithForeignKey(),
            new ReadAfterInserts(),
            TpchQueries.WITH_COMMITS,
            // Last, because its 5,000 tables would slow every later change of a schema.
            new CatalogLookup());

    @Option(
            names = "--workload",
            split = ",",
            paramLabel = "NAME",
            completionCandidates = Names.class,
            description = "Run only these of: ${COMPLETION-CANDIDATES}.")
    private List<String> chosen;

    @Option(
            names = "--only",
            paramLabel = "REGEX",
            description = "In tpcds, expressions, clicks and rules, run only the rows whose names have a match.")
    private Pattern only = Pattern.compile("");

    @Option(names = "--scale", paramLabel = "FACTOR", description = "The scale factor of TPC-H and TPC-DS.")
    private double scale = 1;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            description = "The memory limit of Lakegate's DuckDB and of the embedded one, such as 2GB.")
    private String memory;

    @Option(names = "--rounds", paramLabel = "N", description = "Measured rounds for each server.")
    private int rounds = 7;

    @Option(
            names = "--peer",
            paramLabel = "URL",
            description = "Another server: postgres://USER[:PASSWORD]@HOST[:PORT]/DATABASE[?sslmode=require]. "
                    + "The password may be in PGPASSWORD. A schema is created there, and dropped at the end.")
    private List<String> peers;

    @Option(names = "--chart", paramLabel = "FILE", description = "Also draw the ratios in this SVG file.")
    private Path chart;

    @Option(names = "--help", usageHelp = true, description = "Show this help.")
    private boolean help;

    @CommandLine.Spec
    private CommandLine.Model.CommandSpec command;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench()).execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (!(scale > 0) || rounds < 1) {
            throw misuse("--scale and --rounds must be above 0, not %s and %d".formatted(scale, rounds));
        }
        List<Workload> workloads =
                chosen == null ? WORKLOADS : chosen.stream().map(this::named).toList();
        List<Server> others =
                peers == null ? List.of() : peers.stream().map(this::peer).toList();
        var report = new Report();
        try (var stage = new Stage(TpcData.tpch(scale), others, rounds, only, memory)) {
            report.heading(stage.description());
            for (Workload workload : workloads) {
                workload.run(stage, report);
            }
        }
        report.summary();
        if (chart != null) {
            Files.writeString(chart, Chart.of(report.ratios()));
        }
        return report.hasFailures() ? 1 : 0;
    }

    private Workload named(String name) {
        return WORKLOADS.stream()
                .filter(workload -> workload.name().equals(name))
                .findFirst()
                .orElseThrow(() -> misuse("no workload is named " + name));
    }

    private Server peer(String url) {
        return Server.peer(url).orElseThrow(() -> misuse("a --peer is not a URL of the form below"));
    }

    private CommandLine.ParameterException misuse(String message) {
        return new CommandLine.ParameterException(command.commandLine(), message);
    }

    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return WORKLOADS.stream().map(Workload::name).iterator();
        }
    }
}
