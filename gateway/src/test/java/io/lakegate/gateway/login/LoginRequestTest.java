package io.lakegate.gateway.login;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoginRequestTest {
    @Test
    void optionsTakeEveryFormThatPostgresDoes() {
        String options = "  -c a=1\t-cb=x\\ y --c-d=p-q=r\n-c e= -c f=\\\\\"";

        assertThat(LoginRequest.of(Map.of("user", "u", "options", options)).settings())
                .containsExactly(
                        entry("a", "1"), entry("b", "x y"), entry("c_d", "p-q=r"), entry("e", ""), entry("f", "\\\""));
    }

    @ParameterizedTest
    @CsvSource({
        "foo, 'invalid command-line argument for server process: foo'",
        "-c, 'invalid command-line argument for server process: -c'",
        "-x, 'invalid command-line argument for server process: -x'",
        "-c foo, -c foo requires a value",
        "--foo, --foo requires a value"
    })
    void badOptionsGetPostgresMessages(String options, String message) {
        assertThatThrownBy(() -> LoginRequest.of(Map.of("user", "u", "options", options)))
                .hasMessage(message);
    }

    @Test
    void parametersComeAfterOptionsAndOptionsAfterTheTenant() {
        LoginRequest request =
                LoginRequest.of(Map.of("user", "u", "options", "-c timezone=Asia/Tokyo", "TimeZone", "Europe/Oslo"));

        assertThat(request.settingsOver(Map.of("TimeZone", "UTC")))
                .containsExactly(entry("timezone", "Asia/Tokyo"), entry("TimeZone", "Europe/Oslo"));
    }

    @Test
    void databaseDefaultsToTheUser() {
        LoginRequest request = LoginRequest.of(Map.of("user", "u", "database", "", "replication", "false"));

        assertThat(request.database()).isEqualTo("u");
        assertThat(request.settings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "database", "1"})
    void replicationIsRefused(String value) {
        assertThatThrownBy(() -> LoginRequest.of(Map.of("user", "u", "replication", value)))
                .hasMessageContaining("replication");
    }

    @Test
    void userIsRequired() {
        assertThatThrownBy(() -> LoginRequest.of(Map.of("database", "d"))).hasMessageContaining("user name");
    }
}
