package io.lakegate.config.yaml;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.config.Catalog;
import io.lakegate.config.Config;
import io.lakegate.config.ConfigException;
import io.lakegate.config.Role;
import io.lakegate.config.Secret;
import io.lakegate.config.TenantConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigLoaderTest {
    private static final String USERS = "users: {u: {password: hunter2}}\n";
    private static final String TENANTS = "tenants: {t: {}}\n";

    @TempDir
    Path folder;

    private Config load(String yaml) throws IOException {
        Path file = Files.writeString(folder.resolve("lakegate.yaml"), yaml);
        return ConfigLoader.load(file, Overrides.NONE, Map.of("PORT", "6000", "NESTED", "${env:PORT}"));
    }

    private String password(String value) throws IOException {
        return load(TENANTS + "users:\n  u:\n    password: " + value)
                .users()
                .get("u")
                .passwords()
                .getFirst()
                .reveal();
    }

    @Test
    void onlyUsersAndTenantsAreRequired() throws IOException {
        Config config = load(USERS + "tenants:\n  t:\n");
        TenantConfig tenant = config.tenants().get("t");

        assertThat(config.listen()).isEqualTo(new Config.Listen("127.0.0.1", 5432, List.of()));
        assertThat(config.limits().queueTimeout()).isEqualTo(Duration.ofSeconds(60));
        assertThat(tenant.catalog())
                .isEqualTo(new Catalog.DuckDb(folder.resolve("lakegate-data/tenants/t/catalog.ducklake")));
        assertThat(tenant.storage().dataPath()).isEqualTo(folder + "/lakegate-data/tenants/t/ducklake/");
        assertThat(tenant.deltaPath()).isNull();
    }

    @Test
    void exampleLoadsAndPrintsNoSecret() {
        Path example = Path.of("examples/lakegate.yaml").toAbsolutePath();
        Config config = ConfigLoader.load(
                example,
                Overrides.NONE,
                Map.of("ETL_PASSWORD", "hunter2", "BI_PASSWORD", "hunter2", "CATALOG_PASSWORD", "hunter2"));

        assertThat(config.tenants().get("sales").deltaPath()).isEqualTo(example.resolveSibling("sales/delta") + "/");
        assertThat(config.tenants().get("sales").workers().memoryLimit()).isEqualTo(4L << 30);
        assertThat(config.users().get("bi").tenants()).isEqualTo(Map.of("sales", Role.READ));
        assertThat(config.toString()).doesNotContain("hunter2");
    }

    @Test
    void withoutAFileOneOwnerHasOneTenantAndFlagsApply() {
        Config config = ConfigLoader.withoutFile(new Overrides(folder, 0, 1), data -> new Secret(data.toString()));

        assertThat(config.users().values())
                .containsExactly(new Config.User(
                        "lake",
                        List.of(new Secret(folder.toString())),
                        Map.of("lake", Role.OWNER),
                        true,
                        Integer.MAX_VALUE,
                        Config.UserLimits.NONE));
        assertThat(config.tenants().get("lake").storage().dataPath()).startsWith(folder.toString());
        assertThat(config.listen().port()).isZero();
        assertThat(config.admin().port()).isOne();
    }

    @Test
    void byteOrderMarkAndCarriageReturnsChangeNothing() throws IOException {
        assertThat(load("\uFEFF" + (USERS + "\n" + TENANTS).replace("\n", "\r\n")))
                .isEqualTo(load(USERS + TENANTS));
    }

    @Test
    void fileInAnotherEncodingIsNamedAsSuch() throws IOException {
        Path file = Files.writeString(folder.resolve("wide.yaml"), USERS + TENANTS, UTF_16);

        assertThatThrownBy(() -> ConfigLoader.load(file, Overrides.NONE)).hasMessageContaining("not UTF-8");
    }

    @Test
    void referencesWorkInAnyValueAndAreExpandedOnce() throws IOException {
        Files.writeString(folder.resolve("key"), "\uFEFFs3 $1\r\n");

        assertThat(load(USERS + TENANTS + "listen: {port: '${env:PORT}'}")
                        .listen()
                        .port())
                .isEqualTo(6000);
        assertThat(password("a-${file:key}-${env:NESTED}-$${env:PORT}")).isEqualTo("a-s3 $1-${env:PORT}-${env:PORT}");
    }

    @ParameterizedTest
    @CsvSource({"007", "1.10", "1e3", "0x1F", "True", "no", "1_000"})
    void valuesThatLookLikeNumbersKeepTheirText(String text) throws IOException {
        assertThat(password(text)).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource({"250ms, PT0.25S", "1.5s, PT1.5S", "10m, PT10M", "10 min, PT10M", "2H, PT2H", "7d, PT168H", "0, PT0S"})
    void durationsTakeUnits(String text, Duration expected) throws IOException {
        assertThat(load(USERS + TENANTS + "limits: {drain_timeout: " + text + "}")
                        .limits()
                        .drainTimeout())
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"127.0.0.2, PREFER", "localhost, PREFER", "::1, PREFER", "0.0.0.0, REQUIRE", "lake.example, REQUIRE"})
    void tlsIsRequiredOffLoopback(String host, Config.Tls.Mode mode) throws IOException {
        assertThat(load(USERS + TENANTS + "listen: {host: '" + host + "'}")
                        .tls()
                        .mode())
                .isEqualTo(mode);
    }

    @Test
    void dsnAndKeysGiveTheSameCatalog() throws IOException {
        String tenant = USERS + "tenants: {t: {catalog: {type: postgres, schema: s, password: p, %s}}}";

        assertThat(load(tenant.formatted("dsn: 'postgres://u@db:1/d?sslmode=require'")))
                .isEqualTo(load(tenant.formatted("host: db, port: 1, database: d, user: u, sslmode: require")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            lisen: {}                                        | lisen: unknown key; the nearest known key is "listen"
            tenants: {t: {workers: {memory: 1GB}}}           | tenants.t.workers.memory: unknown key; the nearest known key is "memory_limit"
            users: {u: {pasword: hunter2}}                   | users.u.pasword: unknown key; the nearest known key is "password"
            users: {u: {password:hunter2}}                   | users.u.password:...: unknown key
            users: {u: {password: hunter2, password: b}}     | users.u.password: given twice
            users: {u: {password: "hunter2}}                 | is not valid YAML
            users: {u: {password: ${env:PORT}}}              | put ${...} in quotes
            users: {u: {password: *hunter2}}                 | users.u.password: YAML aliases are not supported
            users: {u: {password: ""}}                       | users.u.password: the value is empty
            users: {u: {password: }}                         | users.u.password: no value
            users: {u: {}}                                   | users.u.password: this key is required
            users: {u: {password: "${env:NONE}"}}            | users.u.password: the environment variable NONE is not set
            users: {u: {password: "${file:none}"}}           | users.u.password: there is no file
            users: {u: {password: "${hunter2}"}}             | a reference is ${env:NAME} or ${file:PATH}
            users: {u: {password: p, tenants: {tt: read}}}   | users.u.tenants.tt: no such tenant; the nearest is "t"
            users: {u: {password: p, tenants: {t: all}}}     | "all" is not one of: member, read, write, owner
            users: {u: {password: p, tenants: [t]}}          | users.u.tenants: expected a block of keys
            users: {}                                        | users: at least one is required
            listen: {port: 65536}                            | listen.port: "65536" is not a whole number from 0 to 65535
            limits: {queue_timeout: 60}                      | limits.queue_timeout: "60" is not a duration with a unit
            limits: {max_message_size: 2GB}                  | "2GB" is not a size from 1kB to 1GB
            tls: {cert: a.pem}                               | tls.key: tls.cert and tls.key are needed together
            tenants: {../up: {}}                             | tenants.../up: a tenant's name is
            tenants: {a: {}, A: {}}                          | only in letter case
            tenants: {Memory: {}}                            | tenants.Memory.lake.alias: the lake cannot be called "Memory"
            tenants: {delta: {delta: {enabled: true}}}       | the lake cannot be called "delta"
            tenants: {t: {lake: {spec_version: 0.4}}}        | "0.4" is not 1.0
            tenants: {t: {workers: {min: 3, max: 2}}}        | 3 is more than workers.max
            tenants: {t: {catalog: {host: db}}}              | tenants.t.catalog.type: this key is required
            tenants: {t: {catalog: {type: postgres}}}        | tenants.t.catalog.database: this key is required
            tenants: {t: {catalog: {path: "s3://b/x"}}}      | expected a path on this machine
            tenants: {t: {delta: {path: d}}}                 | tenants.t.delta.enabled: a Delta path is given
            tenants: {t: {storage: {path: delta}, delta: {enabled: true}}}        | is inside the lake's data path
            tenants: {a: {catalog: {path: f}}, b: {catalog: {path: ./f}}}         | the tenant "a" has this file too
            tenants: {t: {catalog: {type: postgres, dsn: user=a, user: b}}}       | the dsn gives this too
            tenants: {t: {catalog: {type: postgres, dsn: service=a}}}             | "service" is not supported
            """)
    void faultIsNamedWithItsKeyAndWithoutSecrets(String line, String message) {
        String yaml = (line.startsWith("users") ? "" : USERS) + (line.startsWith("tenants") ? "" : TENANTS) + line;

        assertThatThrownBy(() -> load(yaml))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void secondDocumentIsNotIgnored() {
        assertThatThrownBy(() -> load(USERS + TENANTS + "---\nlisten: {port: 1}"))
                .hasMessageContaining("more than one YAML document");
    }
}
