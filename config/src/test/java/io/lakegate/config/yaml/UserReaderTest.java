package io.lakegate.config.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.config.Catalog;
import io.lakegate.config.Config;
import io.lakegate.config.ConfigException;
import io.lakegate.config.Oidc;
import io.lakegate.config.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UserReaderTest {
    private static final String OIDC = "issuer: 'https://id.example.com', audience: a, users: ['*@x.no', 'svc-*-*1'], ";

    @TempDir
    Path folder;

    private Config load(String yaml) throws IOException {
        String users = yaml.startsWith("users") || yaml.contains("auth") ? "" : "\nusers: {u: {password: p}}";
        return ConfigLoader.load(
                Files.writeString(folder.resolve("lakegate.yaml"), yaml + users + "\ntenants: {t: {}, other: {}}"),
                Overrides.NONE);
    }

    @Test
    void groupsGiveTheStrongestRoleAndTheirOwnTenantsRoles() throws IOException {
        Oidc oidc = load("auth: {oidc: {" + OIDC
                        + "groups: {a: {tenants: {t: write}, roles: [ra]}, b: {tenants: {t: member, other: read}}, c: {roles: rc}}}}")
                .oidc();
        List<String> all = List.of("a", "b", "c", "unknown");

        assertThat(oidc.tenantsOf(all)).isEqualTo(Map.of("t", Role.WRITE, "other", Role.READ));
        assertThat(oidc.rolesOf(all, "t")).containsExactly("ra", "rc");
        assertThat(oidc.rolesOf(all, "other")).containsExactly("rc");
        assertThat(Stream.of("ann@x.no", "ann@xxno", "ann@x.no.org", "svc-a-1", "svc-1", "")
                        .filter(oidc::covers))
                .containsExactly("ann@x.no", "svc-a-1");
    }

    @Test
    void controlDatabaseHasASchemaOfItsOwn() throws IOException {
        assertThat(load("control: {connection: db}\nconnections: {db: {type: postgres, database: d}}")
                        .control())
                .isInstanceOfSatisfying(
                        Catalog.Postgres.class,
                        server -> assertThat(server.schema()).isEqualTo("lakegate_control"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            users: {u: {password: []}}                         | users.u.password: the list is empty
            users: {u: {password: [a, b, c]}}                  | users.u.password: give one password, or two
            users: {u: {password: a, limits: {max_running: 0}}} | users.u.limits.max_running: "0" is not
            users: {u: {password: a, limits: {statement_time: 5}}} | users.u.limits.statement_time: "5" is not
            control: {host: db}                                | control.type: the other keys here need "postgres"
            control: {type: duckdb}                            | control.type: "duckdb" is not one of
            control: {type: postgres}                          | control.database: this key is required
            auth: {oidc: {issuer: 'http://id.example.com'}}    | auth.oidc.issuer: the keys are fetched from here
            auth: {oidc: {issuer: 'https://id.example.com'}}   | auth.oidc.audience: this key is required
            auth: {oidc: {OIDC groups: {}}}                    | auth.oidc.groups: at least one is required
            auth: {oidc: {OIDC groups: {g: {tenants: {tt: read}}}}} | auth.oidc.groups.g.tenants.tt: no such tenant
            tls: {mode: disable}; auth: {oidc: {OIDC groups: {g: {}}}} | auth.oidc: tokens are taken only over TLS
            """)
    void mistakesNameTheirKey(String yaml, String message) {
        assertThatThrownBy(() -> load(yaml.replace("OIDC", OIDC).replace("; ", "\n")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message);
    }
}
