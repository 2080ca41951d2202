package io.lakegate.gateway.login;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.config.Config;
import io.lakegate.config.ConfigException;
import io.lakegate.config.yaml.ConfigLoader;
import io.lakegate.config.yaml.Overrides;
import io.lakegate.gateway.control.SqlLogins;
import io.lakegate.gateway.relay.Admission;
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
        assertThat(admit(accounts("a", "key"), request(user, database)).tenant())
                .isEqualTo(tenant);
    }

    @ParameterizedTest
    @CsvSource({"one, stock", "one, absent", "both, postgres", "both, both", "stock, stock"})
    void forbiddenTenantLooksAbsent(String user, String database) throws IOException {
        Accounts accounts = accounts("a", "key");

        assertThatThrownBy(() -> admit(accounts, request(user, database)))
                .hasMessage("database \"%s\" does not exist", database);
    }

    @ParameterizedTest
    @CsvSource({"one", "nobody"})
    void saltDependsOnlyOnTheNameAndTheKey(String user) throws IOException {
        String challenge = challenge(accounts("a", "key"), user);

        assertThat(challenge(accounts("b", "key"), user)).isEqualTo(challenge);
        assertThat(challenge(accounts("a", "other"), user)).isNotEqualTo(challenge);
        assertThat(challenge(accounts("a", "key"), user + "2")).isNotEqualTo(challenge);
    }

    @Test
    void damagedVerifierIsNotTakenForAPlainPassword() {
        String cutShort = ScramVerifier.of("a").format().substring(0, 100);

        assertThatThrownBy(() -> accounts(cutShort, "key"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("users.one.password")
                .hasMessageNotContaining(cutShort);
    }

    @Test
    void twoPasswordsShareOneChallengeOrAreRefused() throws IOException {
        ScramVerifier hashed = ScramVerifier.of("old");
        Claimant.OfFile one =
                (Claimant.OfFile) accounts("new, " + hashed.format(), "key").claimant(request("one", "sales"));

        assertThat(one.verifiers())
                .extracting(ScramVerifier::format)
                .containsExactly(hashed.sibling("new").format(), hashed.format());
        assertThatThrownBy(() -> accounts(ScramVerifier.of("new").format() + ", " + hashed.format(), "key"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("users.one.password")
                .hasMessageContaining("as plain text");
    }

    @Test
    void aLoginUnderWayOutlastsTheRemovalOfTheOtherPassword() throws IOException {
        LoginRequest request = request("one", "sales");
        Claimant before = accounts("new, old", "key").claimant(request);
        Accounts after = accounts("new", "key");

        assertThat(after.confirm(request, before, 0)).isInstanceOf(Claimant.OfFile.class);
        assertThatThrownBy(() -> after.confirm(request, before, 1)).hasMessageContaining("access has changed");
    }

    private static Admission admit(Accounts accounts, LoginRequest request) {
        return accounts.admit(request, accounts.claimant(request), "");
    }

    private static String challenge(Accounts accounts, String user) {
        return ((Claimant.WithPassword) accounts.claimant(request(user, "sales")))
                .verifiers()
                .getFirst()
                .challenge();
    }

    private static LoginRequest request(String user, String database) {
        return LoginRequest.of(Map.of("user", user, "database", database));
    }

    private Accounts accounts(String password, String saltKey) throws IOException {
        Path file = Files.writeString(folder.resolve("lakegate.yaml"), """
                users:
                  one: {password: [%s], tenants: {sales: read}}
                  both: {password: b, tenants: {sales: read, stock: owner}}
                  stock: {password: c, tenants: {sales: read}}
                tenants: {sales: {}, stock: {}}
                """.formatted(password));
        Config config = ConfigLoader.load(file, Overrides.NONE);
        return new Accounts(config, saltKey, new SqlLogins(config::control));
    }
}
