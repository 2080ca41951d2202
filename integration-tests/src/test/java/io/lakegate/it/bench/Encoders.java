package io.lakegate.it.bench;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.ValueStyle;
import io.lakegate.worker.engine.Chunk;
import io.lakegate.worker.engine.Database;
import io.lakegate.worker.engine.DuckType;
import io.lakegate.worker.engine.Result;
import io.lakegate.worker.rows.ColumnTypes;
import io.lakegate.worker.rows.RowEncoder;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** What the worker takes to turn one value into its place in a DataRow, by JMH. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 2, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
public class Encoders implements Workload {
    private static final int ROWS = 2048;
    private static final int COLUMNS = 8;
    private static final Map<String, String> VALUES = Map.of(
            "bigint", "i * 7919",
            "numeric", "(i * 31.07)::DECIMAL(15, 2)",
            "float8", "i / 7",
            "date", "DATE '1995-01-01' + i::INT",
            "timestamp", "TIMESTAMP '1995-01-01' + to_seconds(i * 7919)",
            "text", "md5(i::VARCHAR)[:i % 32]");

    @Param({"bigint", "numeric", "float8", "date", "timestamp", "text"})
    public String type;

    @Param
    public Format format;

    private final WireBuffer out = new WireBuffer();
    private Chunk chunk;
    private RowEncoder encoder;

    /** The fork's end frees the engine. */
    @Setup(Level.Trial)
    public void fetch() {
        String columns = String.join(", ", Collections.nCopies(COLUMNS, VALUES.get(type)));
        Result result = Database.open(Map.of())
                .connect()
                .prepare(Sql.verbatim("SELECT %s FROM range(%d) r(i)".formatted(columns, ROWS)))
                .start();
        List<DuckType> stored =
                result.columns().stream().map(DuckType.Field::type).toList();
        encoder = RowEncoder.dataRows(
                stored,
                stored.stream().map(ColumnTypes::of).toList(),
                Collections.nCopies(COLUMNS, format),
                ValueStyle.DEFAULT);
        chunk = result.next();
        Answers.expect(ROWS, chunk.size());
    }

    @Benchmark
    @OperationsPerInvocation(ROWS * COLUMNS)
    public int encode() {
        out.resize(0);
        return encoder.encode(chunk, 0, ROWS, out, Integer.MAX_VALUE);
    }

    @Override
    public String name() {
        return "encoders";
    }

    @Override
    public void run(Stage stage, Report report) throws RunnerException {
        report.heading("Encoding one value");
        report.header("", "Mean, ns", "Least", "Most");
        var options = new OptionsBuilder()
                .include(Encoders.class.getName())
                .verbosity(VerboseMode.SILENT)
                .shouldFailOnError(true)
                .jvmArgsAppend("--sun-misc-unsafe-memory-access=allow");
        for (RunResult run : new Runner(options.build()).run()) {
            var nanos = run.getPrimaryResult().getStatistics();
            report.row(
                    run.getParams().getParam("type") + ", " + run.getParams().getParam("format"),
                    nanos.getMean(),
                    nanos.getMin(),
                    nanos.getMax());
        }
    }
}
