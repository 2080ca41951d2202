package io.lakegate.it.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** A test cannot cut the power, so this one reads the order of the system calls that decide what would be left. */
class SyncIT {
    private static final List<String> TENANTS = List.of("file", "sqlite", "server");
    private static final int MERGED_FILES = 64;

    @Test
    void filesAreOnDiskBeforeTheCatalogNamesThemAndTheCatalogBeforeTheClientIsTold() throws IOException {
        Path output = Scratch.directory().resolve("trace");
        try (Gateway gateway = Gateway.configured(
                        """
                users:
                  ada: {password: p, tenants: {file: owner, sqlite: owner, server: owner}}
                tenants:
                  file: {lake: {data_inlining_row_limit: 1}}
                  sqlite: {catalog: {type: sqlite, path: catalog.sqlite}}
                  server: {catalog: %s}
                """.formatted(Postgres.shared().freshDatabase().catalogYaml()))
                .under("strace", "-f", "--seccomp-bpf", "-qq", "-y", "-s", "20000", "-o", output.toString())
                .under("-e", "trace=openat,?mkdir,mkdirat,fsync,fdatasync,write,pwrite64,sendto", "-e", "signal=none")
                .start()) {
            for (String tenant : TENANTS) {
                try (WireClient client = gateway.endpoint(tenant, "ada", "p").wire()) {
                    writeInEveryWay(client);
                }
            }
        }
        Trace trace = new Trace();
        Files.readAllLines(output, ISO_8859_1).forEach(trace::read);
        assertThat(trace.faults).isEmpty();
        assertThat(trace.answers).isGreaterThan(20);
        for (String tenant : TENANTS) {
            assertThat(trace.named)
                    .filteredOn(file -> file.toString().contains("/tenants/" + tenant + "/"))
                    .hasSizeGreaterThan(20)
                    .anyMatch(file -> file.toString().endsWith("-delete.parquet"))
                    .anyMatch(file -> file.toString().contains("/k=1/"));
        }
    }

    private static void writeInEveryWay(WireClient client) {
        for (String statement : List.of(
                "CREATE TABLE t AS SELECT i AS k, i AS v FROM generate_series(1, 100) i",
                "CREATE TABLE keyed (k int PRIMARY KEY, v int)",
                "CREATE TABLE parts (k int, v int)",
                "ALTER TABLE parts SET PARTITIONED BY (k)",
                "INSERT INTO parts SELECT k % 3, v FROM t",
                "INSERT INTO keyed VALUES (1, 1), (2, 2), (3, 3)",
                "INSERT INTO keyed VALUES (1, 5), (2, 5) ON CONFLICT (k) DO UPDATE SET v = excluded.v",
                "INSERT INTO t VALUES (0, 0)",
                "BEGIN; UPDATE t SET v = 0 WHERE k < 10; DELETE FROM t WHERE k > 2; COMMIT",
                "ALTER TABLE keyed ALTER v TYPE text",
                "CREATE TABLE small (k int)")) {
            client.query(statement).succeeded();
        }
        client.copyIn("COPY t FROM STDIN", "1\t1\n2\t2\n".getBytes(UTF_8)).succeeded();
        client.query("CHECKPOINT").succeeded();
        client.query("BEGIN; SET LOCAL lakegate.dialect = duckdb;"
                        + "INSERT INTO small SELECT k FROM keyed;".repeat(MERGED_FILES) + "COMMIT")
                .succeeded();
        await().until(() -> !client.query("FROM lakegate.snapshots WHERE commit_message = 'merge small files'")
                .rows()
                .isEmpty());
    }

    /** Follows what is not yet on disk through the lines of strace. */
    private static final class Trace {
        private static final Pattern CALL = Pattern.compile("(\\d+) +(\\w+)\\((?:\\w+<([^>]*)>)?(.*)");
        private static final Pattern QUOTED = Pattern.compile("\"([^\"]*)\"");
        private static final Pattern LAKE_FILE = Pattern.compile("ducklake-[0-9a-f-]{36}(?:-delete)?\\.parquet");
        private static final Pattern TAG = Pattern.compile("(?:INSERT 0 \\d+|COPY \\d+|COMMIT)\\\\0");

        private final Map<String, String> unfinished = new HashMap<>();
        private final Map<String, Path> created = new HashMap<>();
        private final Set<Path> unsyncedContents = new HashSet<>();
        private final Set<Path> unsyncedNames = new HashSet<>();
        private final Map<String, Path> unsyncedLogs = new HashMap<>();
        private final Set<Path> named = new HashSet<>();
        private final Set<String> faults = new LinkedHashSet<>();
        private int answers;

        void read(String line) {
            String thread = line.substring(0, line.indexOf(' '));
            if (line.endsWith("<unfinished ...>")) {
                unfinished.put(thread, line);
                return;
            }
            Matcher call = CALL.matcher(line.contains(" resumed>") ? unfinished.remove(thread) + line : line);
            if (!call.matches()) {
                return;
            }
            String target = String.valueOf(call.group(3));
            switch (call.group(2)) {
                case "openat", "mkdir", "mkdirat" -> made(call.group(2), call.group(4));
                case "fsync", "fdatasync" -> {
                    unsyncedContents.remove(Path.of(target));
                    unsyncedLogs.values().removeIf(Path.of(target)::equals);
                    unsyncedNames.removeIf(path -> path.getParent().equals(Path.of(target)));
                }
                default -> wrote(thread, call.group(2), target, call.group(4));
            }
        }

        private void made(String call, String arguments) {
            Matcher name = QUOTED.matcher(arguments);
            if (name.find() && name.group(1).contains("/tenants/") && !arguments.contains("EEXIST")) {
                Path path = Path.of(name.group(1));
                if (call.startsWith("mkdir") || arguments.contains("O_CREAT")) {
                    unsyncedNames.add(path);
                    created.put(path.getFileName().toString(), path);
                }
            }
        }

        private void wrote(String thread, String call, String target, String data) {
            boolean isLog = target.endsWith(".wal") || target.endsWith("-wal");
            if (isLog || (call.equals("sendto") && data.contains("INSERT INTO"))) {
                LAKE_FILE
                        .matcher(data)
                        .results()
                        .map(name -> created.get(name.group()))
                        .forEach(this::name);
                if (isLog) {
                    unsyncedLogs.put(thread, Path.of(target));
                }
            } else if (target.endsWith(".parquet")) {
                unsyncedContents.add(Path.of(target));
            } else if (target.startsWith("socket:") && TAG.matcher(data).find()) {
                answers++;
                if (unsyncedLogs.containsKey(thread) || unsyncedNames.stream().anyMatch(Trace::isDuckDbLog)) {
                    faults.add("the catalog was not on disk at " + data);
                }
            }
        }

        private static boolean isDuckDbLog(Path file) {
            return file.toString().endsWith(".wal");
        }

        private void name(Path file) {
            named.add(file);
            if (unsyncedContents.contains(file)) {
                faults.add(file + " was not on disk when the catalog named it");
            }
            unsyncedNames.stream()
                    .filter(file::startsWith)
                    .forEach(name -> faults.add("the name " + name + " was not on disk when the catalog needed it"));
        }
    }
}
