package io.lakegate.it.front;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

class CommandLineIT {
    private static final String USERS = "users: {u: {password: p, tenants: {sound: read}}}\n";

    @Test
    void versionNamesAllThree() {
        assertThat(Product.command("version").run().succeeded().out())
                .matches("Lakegate [\\d.]+\nDuckDB [\\d.]+\nDuckLake spec [\\d.]+\n");
    }

    @Test
    void mistakenCommandGetsASuggestion() {
        Output output = Product.command("sevre").run();

        assertThat(output.exitCode()).isEqualTo(2);
        assertThat(output.err()).contains("serve");
    }

    @Test
    void emptyPasswordIsRefused() {
        assertFailsInOneLine(Product.command("password").input("\n").run(), "empty");
    }

    @Test
    void portInUseIsOneLine() throws IOException {
        Gateway gateway = Gateway.configured(USERS + "tenants: {sound: {}}\ntls: {mode: disable}");
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Output output = gateway.command("serve", "--config", "lakegate.yaml", "--admin-port", "0")
                    .arguments("--port", "" + taken.getLocalPort())
                    .run();

            assertFailsInOneLine(output, "127.0.0.1:" + taken.getLocalPort(), "--port");
        }
    }

    @Test
    void badConfigurationIsOneLine() {
        Gateway gateway = Gateway.configured(USERS + "tenants: {sound: {}}\nlimits: {max_conections: 1}");

        assertFailsInOneLine(
                gateway.command("serve", "--config", "lakegate.yaml").run(), "max_connections");
    }

    @Test
    void checkFindsAnUnusableCertificate() {
        Gateway gateway = Gateway.configured(USERS + "tenants: {sound: {}}\ntls: {cert: lakegate.yaml, key: absent}");

        assertFailsInOneLine(
                gateway.command("check", "--config", "lakegate.yaml").run(), "tls.cert");
    }

    @Test
    void checkGivesALineForEachTenantAndFailsIfAnyDoes() {
        Gateway gateway = Gateway.configured(USERS + """
                tenants:
                  broken:
                    catalog: {type: postgres, host: 127.0.0.1, port: %d, database: d, user: u, password: hush-hush}
                  sound: {}
                """.formatted(Scratch.port()));

        Output faulty = gateway.command("check", "--config", "lakegate.yaml").run();
        gateway.configure(USERS + "tenants: {sound: {}}");
        Output clean = gateway.command("check", "--config", "lakegate.yaml").run();

        assertThat(faulty.exitCode()).isEqualTo(1);
        assertThat(faulty.out()).matches("broken: FAILED, .*\nsound: ok, .*\n");
        assertThat(faulty.out() + faulty.err()).doesNotContain("hush-hush");
        assertThat(clean.lines()).hasSize(1);
    }

    private static void assertFailsInOneLine(Output output, String... words) {
        assertThat(output.exitCode()).as(output.toString()).isEqualTo(1);
        assertThat(output.err()).hasLineCount(1).startsWith("lakegate: ").contains(words);
        assertThat(output.out()).isEmpty();
    }
}
