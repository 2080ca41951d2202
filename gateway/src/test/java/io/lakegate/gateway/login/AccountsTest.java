package io.lakegate.gateway.login;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.config.Config;
import io.lakegate.config.ConfigException;
import io.lakegate.config.yaml.ConfigLoader;
import io.lakegate.config.yaml.Overrides;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccountsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"one, sales, sales", "one, postgres, sales", "one, one, sales", "both, stock, stock"})
    void databaseNamePicksTheTenant(String user, String database, String tenant) throws IOException {
        assertThat(accounts("a", "key").admit(request(user, database), "").tenant())
                .isEqualTo(tenant);
    }

    @ParameterizedTest
    @CsvSource({"one, stock", "one, absent", "both, postgres", "both, both", "stock, stock"})
    void forbiddenTenantLooksAbsent(String user, String database) throws IOException {
        Accounts accounts = accounts("a", "key");

        assertThatThrownBy(() -> accounts.admit(request(user, database), ""))
                .hasMessage("database \"%s\" does not exist", database);
    }

    @ParameterizedTest
    @CsvSource({"one", "nobody"})
    void saltDependsOnlyOnTheNameAndTheKey(String user) throws IOException {
        String challenge = accounts("a", "key").verifierOf(user).challenge();

        assertThat(accounts("b", "key").verifierOf(user).challenge()).isEqualTo(challenge);
        assertThat(accounts("a", "other").verifierOf(user).challenge()).isNotEqualTo(challenge);
        assertThat(accounts("a", "key").verifierOf(user + "2").challenge()).isNotEqualTo(challenge);
    }

    @Test
    void damagedVerifierIsNotTakenForAPlainPassword() {
        String cutShort = ScramVerifier.of("a").format().substring(0, 100);

        assertThatThrownBy(() -> accounts(cutShort, "key"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("users.one.password")
                .hasMessageNotContaining(cutShort);
    }

    private static LoginRequest request(String user, String database) {
        return LoginRequest.of(Map.of("user", user, "database", database));
    }

    private Accounts accounts(String password, String saltKey) throws IOException {
        Path file = Files.writeString(folder.resolve("lakegate.yaml"), """
                users:
                  one: {password: "%s", tenants: {sales: read}}
                  both: {password: b, tenants: {sales: read, stock: owner}}
                  stock: {password: c, tenants: {sales: read}}
                tenants: {sales: {}, stock: {}}
                """.formatted(password));
        Config config = ConfigLoader.load(file, Overrides.NONE);
        return new Accounts(config, saltKey);
    }
}
