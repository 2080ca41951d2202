package io.lakegate.it.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Azurite;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.S3Server;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.Tinyproxy;
import java.util.List;
import org.junit.jupiter.api.Test;

class CheckIT {
    private static final String USERS = "users: {owner: {password: owner, tenants: {sales: owner}}}\n";

    private final S3Server s3 = S3Server.shared();
    private final Azurite azure = Azurite.shared();
    private final String bucket = s3.freshBucket();
    private final String container = azure.freshContainer();

    private static Output check(Gateway gateway) {
        return gateway.command("check", "--config", "lakegate.yaml").run();
    }

    @Test
    void eachFaultOfAStoreIsNamedByItsKey() {
        int closed = Scratch.port();
        Gateway gateway = Gateway.configured(USERS
                + """
                connections:
                  store: {type: s3, %1$s}
                tenants:
                  sales:
                    storage: {connection: store, path: "s3://no-such-bucket/lake/"}
                    files:
                      - {connection: store, path: "s3://%2$s/0/", endpoint: "127.0.0.1:%3$d"}
                      - {connection: store, path: "s3://%2$s/1/", key_id: nobody}
                      - {connection: store, path: "s3://%2$s/2/", secret: hush-hush}
                      - {connection: store, path: "s3://%2$s/3/", use_ssl: true}
                      - {connection: store, path: "s3://%2$s/4/", http_proxy: "http://me:hush-hush@127.0.0.1:%3$d"}
                      - {connection: store, path: "s3://%2$s/5/", http_proxy: "%4$s"}
                      - {path: "az://no-such-container/", connection_string: "%5$s"}
                      - {path: "az://%6$s/7/", account: devstoreaccount1, shared_key: aHVzaC1odXNo, endpoint: "%7$s"}
                      - {path: "az://%6$s/8/", connection_string: "%8$s", writable: true}
                      - {path: ./absent}
                      - {path: ./lakegate.yaml/out, writable: true}
                  typo:
                    storage: {connection: store, path: "s3://%2$s/typo/", secret_parameters: {verify_ssl: hush-hush}}
                """.formatted(
                                s3.yaml(),
                                bucket,
                                closed,
                                Tinyproxy.shared().url().replace(Tinyproxy.PASSWORD, "hush-hush"),
                                azure.connectionString(),
                                container,
                                azure.endpoint(),
                                azure.readOnlyConnectionString()));

        Output output = check(gateway);

        assertThat(output.exitCode()).isEqualTo(1);
        assertThat(output.out())
                .hasLineCount(2)
                .contains(
                        "tenants.sales.storage.path: the bucket \"no-such-bucket\" does not exist",
                        "files[0].endpoint: the host is unreachable",
                        "files[1].key_id: bad login",
                        "files[2].secret: bad login",
                        "files[3].use_ssl: the endpoint does not speak TLS",
                        "files[4].http_proxy: the proxy, or the host behind it, is unreachable",
                        "files[5].http_proxy: bad login",
                        "files[6].path: the container \"no-such-container\" does not exist",
                        "files[7].shared_key: bad login",
                        "files[8].path: no write access",
                        "files[9].path: there is no folder",
                        "lakegate.yaml is a file, where a folder is needed",
                        "'verify_ssl' to type 'BOOLEAN' in secret_parameters");
        assertThat(output.out() + output.err()).doesNotContain("hush-hush", "aHVzaC1odXNo", "a+secret", "sig=");
        assertThat(gateway.dataDirectory()).doesNotExist();
    }

    @Test
    void eachFaultOfAPostgresCatalogIsNamedByItsKey() {
        Endpoint database = Postgres.shared().freshDatabase();
        String guest = Scratch.name("guest");
        database.execute("CREATE USER %s PASSWORD 'hush-hush'".formatted(guest));
        Gateway gateway = Gateway.configured(USERS + """
                connections:
                  server: %1$s
                tenants:
                  sales: {catalog: {connection: server, port: %2$d}}
                  login: {catalog: {connection: server, password: hush-hush}}
                  absent: {catalog: {connection: server, database: absent}}
                  guest: {catalog: {connection: server, user: %3$s, password: hush-hush}}
                  plain: {catalog: {connection: server, sslmode: require}}
                  copied: {catalog: {connection: server, replica: {port: %2$d}}}
                """.formatted(database.catalogYaml(), Scratch.port(), guest));

        Output output = check(gateway);

        assertThat(output.exitCode()).isEqualTo(1);
        assertThat(output.out().lines().toList())
                .zipSatisfy(
                        List.of(
                                "sales.catalog.host: .* is unreachable",
                                "login.catalog.password: bad login",
                                "absent.catalog.database: .* does not exist",
                                "guest.catalog.user: no write access",
                                "plain.catalog.sslmode: ",
                                "copied.catalog.replica.host: .* is unreachable"),
                        (line, fault) -> assertThat(line).containsPattern("FAILED, tenants." + fault));
        assertThat(output.out() + output.err()).doesNotContain("hush-hush", database.password());
    }

    @Test
    void soundLakePassesBesideItsGatewayAndIsLeftAsItWas() {
        String yaml = USERS + """
                tenants:
                  sales:
                    storage: {type: s3, %s, path: "s3://%s/sales/ducklake/"}
                    delta: {enabled: true}
                    files: [{path: "az://%s/out/", connection_string: "%s", writable: true}]
                """.formatted(s3.yaml(), bucket, container, azure.connectionString());
        try (Gateway gateway = Gateway.start(yaml)) {
            Endpoint sales = gateway.endpoint("sales", "owner", "owner");
            sales.execute("CREATE TABLE t AS SELECT 1 AS id");
            List<String> before = s3.keys(bucket);

            assertThat(check(gateway).lines()).singleElement().asString().startsWith("sales: ok");

            assertThat(s3.keys(bucket)).hasSize(2).isEqualTo(before);
            assertThat(azure.keys(container)).isEmpty();
            assertThat(sales.lines("SELECT id FROM t")).containsExactly("1");

            gateway.stop();
            gateway.configure(yaml.replace("sales/ducklake", "moved/ducklake"));
            assertThat(check(gateway).out()).contains("tenants.sales.storage.path: ", "sales/ducklake");
        }
    }
}
