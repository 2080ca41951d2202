package io.lakegate.gateway.startup;

import io.lakegate.config.Folders;
import io.lakegate.config.Installation;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves a scratch lake to learn which classes a gateway and a worker load, and archives those. */
public final class WarmUp {
    private static final Pattern LISTENING = Pattern.compile("listening on 127\\.0\\.0\\.1:(\\d+)");
    private static final Duration STOP_TIME_LIMIT = Duration.ofMinutes(1);

    private static final String CONFIGURATION = """
            listen: {host: 127.0.0.1, port: 0}
            admin: {host: 127.0.0.1, port: 0}
            users: {lake: {password: "%s", tenants: {lake: owner}}}
            tenants: {lake: {}}
            """;

    private static final List<String> STATEMENTS = List.of(
            "CREATE TABLE sales (id int, product text, price numeric(8, 2), sold timestamptz)",
            "INSERT INTO sales VALUES (1, 'tea', 2.50, now()), (2, 'coffee', 3, '2026-01-01')",
            "BEGIN",
            "UPDATE sales SET price = price + 1 WHERE id = 1",
            "DELETE FROM sales WHERE product LIKE 'c%'",
            "COMMIT",
            "SELECT upper(product), sum(price), max(sold) FROM sales GROUP BY 1 ORDER BY 1",
            "SELECT relname, attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE relname = 'sales'",
            "CHECKPOINT");

    private WarmUp() {}

    public static void run() throws IOException, InterruptedException {
        if (!Files.isRegularFile(ClassArchive.GATEWAY.jar())) {
            throw new IOException("cannot find %s; start with bin/lakegate".formatted(ClassArchive.GATEWAY.jar()));
        }
        if (!Files.isWritable(ClassArchive.library())) {
            throw new IOException("cannot write to %s; run warm-up as its owner".formatted(ClassArchive.library()));
        }
        Path scratch = Files.createTempDirectory("lakegate-warm-up").toAbsolutePath();
        try {
            listClasses(scratch);
            for (ClassArchive archive : ClassArchive.values()) {
                archive.write(classList(scratch, archive), scratch.resolve("dump.log"));
            }
        } finally {
            Folders.delete(scratch);
        }
    }

    private static Path classList(Path scratch, ClassArchive archive) {
        return scratch.resolve(archive + ".classes");
    }

    private static void listClasses(Path scratch) throws IOException, InterruptedException {
        String password = UUID.randomUUID().toString();
        Path configuration = Files.writeString(scratch.resolve("lakegate.yaml"), CONFIGURATION.formatted(password));
        Path log = scratch.resolve("gateway.log");
        List<String> command = new ArrayList<>(List.of(ClassArchive.JAVA));
        command.addAll(Installation.flags());
        command.addAll(List.of(
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:DumpLoadedClassList=" + classList(scratch, ClassArchive.GATEWAY),
                "-D" + ClassArchive.WORKER.classListProperty() + "=" + classList(scratch, ClassArchive.WORKER),
                "-Dlakegate.worker.jar=" + ClassArchive.WORKER.jar(),
                "-jar",
                ClassArchive.GATEWAY.jar().toString(),
                "serve",
                "--config=" + configuration,
                "--data-dir=" + scratch.resolve("data")));
        Process gateway =
                new ProcessBuilder(command).redirectError(log.toFile()).start();
        // Unlike Process.destroy, it leaves the output open for the gateway's last words.
        Runnable stop = gateway.toHandle()::destroy;
        Runtime.getRuntime().addShutdownHook(new Thread(stop));
        try {
            use("jdbc:postgresql://127.0.0.1:" + port(gateway.inputReader(), log) + "/lake", password);
        } finally {
            stop.run();
            if (!gateway.waitFor(STOP_TIME_LIMIT)) {
                gateway.destroyForcibly();
            }
        }
    }

    private static String port(BufferedReader output, Path log) throws IOException {
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            Matcher listening = LISTENING.matcher(line);
            if (listening.find()) {
                return listening.group(1);
            }
        }
        throw new IOException("the scratch gateway did not start: " + Files.readString(log));
    }

    private static void use(String url, String password) throws IOException {
        try (Connection lake = DriverManager.getConnection(url, "lake", password);
                Statement statement = lake.createStatement()) {
            for (String sql : STATEMENTS) {
                statement.execute(sql);
            }
        } catch (SQLException e) {
            throw new IOException("the scratch lake failed: " + e.getMessage(), e);
        }
    }
}
