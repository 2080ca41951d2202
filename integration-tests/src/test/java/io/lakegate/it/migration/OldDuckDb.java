package io.lakegate.it.migration;

import io.lakegate.config.Installation;
import io.lakegate.it.harness.Python;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;

/** An old DuckDB release with its extensions, installed by pip on first use and cached per user. */
public enum OldDuckDb {
    WRITES_0_2("1.3.2"),
    WRITES_0_3("1.4.4"),
    WRITES_0_4("1.5.1");

    private static final String SCRIPT = """
            import glob, sys
            sys.path.insert(0, sys.argv[1])
            import duckdb
            db = duckdb.connect(config={'autoinstall_known_extensions': 'false'})
            for extension in glob.glob(sys.argv[1] + '/**/*.duckdb_extension', recursive=True):
                db.load_extension(extension)
            for statement in sys.argv[2].split(';'):
                db.execute(statement)
            """;

    private final String release;

    OldDuckDb(String release) {
        this.release = release;
    }

    /** Runs statements, separated by semicolons, in each lake in turn. */
    void run(String options, String statements, TestLake... lakes) {
        StringBuilder sql = new StringBuilder();
        for (TestLake lake : lakes) {
            sql.append("%s; USE lake; %s; USE memory; DETACH lake;".formatted(lake.attach(options), statements));
        }
        run(sql.toString());
    }

    public void run(String statements) {
        Python.run(SCRIPT, home().toString(), statements);
    }

    private Path home() {
        Path cache = Installation.cacheDirectory().resolve("test");
        Path home = cache.resolve("duckdb-" + release);
        var pip = Python.command("-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--upgrade");
        try (var lock = FileChannel.open(
                cache.resolve(release + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            lock.lock();
            if (Files.notExists(home.resolve("complete"))) {
                pip.arguments("--target", home.toString(), "duckdb==" + release);
                for (String name : new String[] {"ducklake", "postgres-scanner", "sqlite-scanner"}) {
                    pip.arguments("duckdb-extension-" + name + "==" + release);
                }
                pip.timeout(Duration.ofMinutes(10)).run().succeeded();
                Files.createFile(home.resolve("complete"));
            }
            return home;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
