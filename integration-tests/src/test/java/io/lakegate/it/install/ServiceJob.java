package io.lakegate.it.install;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Plays systemd's part with the unit's own lines, in folders of the test's. It cannot play the unit's mounts. */
class ServiceJob {
    private static final String CONFIGURATION = """
            listen: {port: %d}
            admin: {port: %d}
            users: {lake: {password: pw, tenants: {file: owner, sqlite: owner, server: owner}}}
            tenants:
              file: {delta: {enabled: true}}
              sqlite: {catalog: {type: sqlite, path: lakegate-data/catalog.sqlite}}
              server: {catalog: %s, storage: {type: s3, path: "s3://%s/lake/", %s}}
            """;

    /** strace notes each call that the unit's filter would refuse, and with -D leaves the gateway its process id. */
    private static final String START = """
            #!/bin/sh -e
            umask %s
            mkdir -p lakegate-data cache/lakegate/tmp
            cd %s
            export %s
            %s
            exec strace -D -f --seccomp-bpf -qq -o ../refused -e signal=none -e 'trace=!%s' %s
            """;

    /** An allowed call that is noted all the same, to show that strace was listening. */
    private static final String WITNESS = "listen";

    private String unit;

    @Test
    @Timeout(600)
    void unitServesEachCatalogWithinItsCallFilterAndBacksUpReloadsAndStops() throws IOException {
        try (Archive archive = new Archive();
                Gateway gateway = Gateway.unconfigured().env("LAKEGATE_EXTENSIONS", archive.nowhere())) {
            Path folder = gateway.directory();
            String data = gateway.dataDirectory().toString();
            unit = archive.unit()
                    .replace("/etc/lakegate", folder.toString())
                    .replace("/var/lib/lakegate", data)
                    .replace("/var/cache", folder.resolve("cache").toString());
            String yaml = configuration(gateway);
            gateway.configure(yaml).from(startScript(folder)).start();

            for (String tenant : List.of("file", "sqlite", "server")) {
                assertThat(gateway.endpoint(tenant, "lake", "pw")
                                .psql("CREATE TABLE t AS SELECT 7 AS n", "SELECT n FROM t")
                                .lines())
                        .endsWith("7");
            }

            // The worker holds the catalog file, so this works only by way of the gateway's socket.
            List<String> backup = Command.of(archive.home() + "/bin/lakegate", "backup", "file")
                    .arguments("--config", gateway.configFile().toString(), "--data-dir", data)
                    .run()
                    .lines();
            assertThat(Path.of(backup.getLast())).isNotEmptyFile();

            gateway.configure(yaml.replace("password: pw", "password: new"));
            Command.of("sh", "-c", setting("ExecReload"))
                    .env("MAINPID", "" + gateway.process().pid())
                    .run()
                    .succeeded();
            await().until(() ->
                    gateway.endpoint("file", "lake", "new").psql("SELECT 1").exitCode() == 0);

            assertThat(gateway.stop()).isZero();
            assertThat(Files.readAllLines(folder.resolve("refused")))
                    .filteredOn(line -> line.matches("\\d+ +\\w+\\(.*"))
                    .extracting(line -> line.split("[ (]+")[1])
                    .containsOnly(WITNESS);
        }
    }

    private static String configuration(Gateway gateway) {
        return CONFIGURATION.formatted(
                gateway.port(),
                gateway.adminUri("/").getPort(),
                Postgres.shared().freshDatabase().catalogYaml(),
                S3Server.shared().freshBucket(),
                S3Server.shared().yaml());
    }

    private Path startScript(Path folder) throws IOException {
        String allowed = Stream.of(setting("SystemCallFilter").split(" "))
                .flatMap(ServiceJob::calls)
                .filter(call -> !call.equals(WITNESS))
                .map(call -> "?" + call)
                .collect(joining(","));
        Path script = Files.writeString(
                folder.resolve("start"),
                START.formatted(
                        setting("UMask"),
                        setting("WorkingDirectory"),
                        setting("Environment"),
                        setting("ExecStartPre"),
                        allowed,
                        setting("ExecStart")));
        assertThat(script.toFile().setExecutable(true)).isTrue();
        return script;
    }

    /** The system calls that a name or a group in systemd's filter stands for. */
    private static Stream<String> calls(String name) {
        if (!name.startsWith("@")) {
            return Stream.of(name);
        }
        return Command.of("systemd-analyze", "syscall-filter", name).run().lines().stream()
                .skip(1)
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .flatMap(ServiceJob::calls);
    }

    private String setting(String name) {
        return unit.lines()
                .filter(line -> line.startsWith(name + "="))
                .map(line -> line.substring(name.length() + 1))
                .collect(joining(" "));
    }
}
