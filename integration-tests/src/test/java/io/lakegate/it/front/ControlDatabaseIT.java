package io.lakegate.it.front;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.config.Catalog;
import io.lakegate.config.Secret;
import io.lakegate.config.yaml.ConfigLoader;
import io.lakegate.config.yaml.Overrides;
import io.lakegate.gateway.control.ControlDatabase;
import io.lakegate.gateway.control.LoginRow;
import io.lakegate.gateway.control.LoginTable;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ControlDatabaseIT {
    private static Catalog location(String type) {
        if (type.equals("sqlite")) {
            return new Catalog.Sqlite(Scratch.directory().resolve("control.sqlite"));
        }
        String yaml = "{control: %s, users: {u: {password: p}}, tenants: {t: {}}}"
                .formatted(Postgres.shared().freshDatabase().catalogYaml());
        return ConfigLoader.load(Scratch.file("lakegate.yaml", yaml), Overrides.NONE)
                .control();
    }

    private static LoginRow row(String tenant, String id, String name, String verifier) {
        return new LoginRow(tenant, id, name, true, Instant.MAX, -1, verifier == null ? null : new Secret(verifier));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlite", "postgres"})
    void rowsAreKeptByTenantAndId(String type) throws SQLException {
        Catalog location = location(type);
        try (ControlDatabase database = new ControlDatabase(() -> location)) {
            LoginTable table = new LoginTable(database);
            assertThat(table.read(0).rows()).isEmpty();
            table.put(row("a", "1", "bi", "first"), false);
            table.put(row("b", "1", "bi", "other"), false);
            table.put(row("a", "2", "o'neil", "second"), false);
            table.put(row("a", "2", "bi", null), true);
            LoginTable.Reading reading = table.read(0);
            assertThat(reading.rows()).containsExactly(row("a", "2", "bi", "second"), row("b", "1", "bi", "other"));
            assertThat(table.read(reading.revision()).revision()).isEqualTo(reading.revision());

            table.remove("a", "1");
            table.put(row("a", "2", "bi", null), false);
            assertThat(table.read(reading.revision()).rows())
                    .containsExactly(row("a", "2", "bi", null), row("b", "1", "bi", "other"));
        }
    }

    @Test
    void gatewaysMayCreateItAtOnce() throws SQLException {
        Catalog location = location("postgres");
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            IntStream.range(0, 8)
                    .mapToObj(i -> CompletableFuture.runAsync(
                            () -> Unchecked.run(() -> {
                                try (ControlDatabase database = new ControlDatabase(() -> location)) {
                                    new LoginTable(database).put(row("a", "" + i, "user" + i, null), true);
                                }
                            }),
                            threads))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
        try (ControlDatabase database = new ControlDatabase(() -> location)) {
            assertThat(new LoginTable(database).read(0).rows()).hasSize(8);
        }
    }

    @Test
    void fileIsPrivateIsMadeByTheFirstWriteAndIsRefusedIfNewer() throws Exception {
        Catalog.Sqlite location = (Catalog.Sqlite) location("sqlite");
        try (ControlDatabase database = new ControlDatabase(() -> location)) {
            LoginTable table = new LoginTable(database);
            table.read(0);
            assertThat(location.path()).doesNotExist();
            table.put(row("a", "1", "bi", null), true);
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(location.path())))
                    .isEqualTo("rw-------");

            try (Connection other = DriverManager.getConnection("jdbc:sqlite:" + location.path())) {
                other.createStatement().execute("UPDATE control_state SET value = 2 WHERE name = 'format'");
            }
            assertThatThrownBy(() -> table.read(0)).hasMessageContaining("format 2");
            assertThatThrownBy(() -> table.remove("a", "1")).hasMessageContaining("format 2");
        }
    }
}
