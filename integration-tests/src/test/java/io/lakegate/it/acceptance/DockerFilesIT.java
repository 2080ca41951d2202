package io.lakegate.it.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakegate.config.Config;
import io.lakegate.config.yaml.ConfigLoader;
import io.lakegate.config.yaml.Overrides;
import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.SharedGateway;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The parts of docker/ that can be tried without an engine. */
class DockerFilesIT {
    private static final Path DOCKER = Product.CHECKOUT.resolve("docker");

    @ParameterizedTest
    @ValueSource(strings = {"lakegate.yaml", "compose-lakegate.yaml"})
    void configurationRequiresTlsAndHasNoPasswordOfItsOwn(String name) {
        Path file = DOCKER.resolve(name);
        var none = new Overrides(null, null, null);

        Config config = ConfigLoader.load(
                file, none, Map.of("LAKEGATE_PASSWORD", "a", "CATALOG_PASSWORD", "b", "STORE_SECRET", "c"));

        assertThat(config.tls().mode()).isEqualTo(Config.Tls.Mode.REQUIRE);
        assertThatThrownBy(() -> ConfigLoader.load(file, none, Map.of("CATALOG_PASSWORD", "b", "STORE_SECRET", "c")))
                .hasMessageContaining("LAKEGATE_PASSWORD");
    }

    @Test
    void prometheusAcceptsItsConfigurationAndFindsTheAlerts() {
        var checked = Command.of(Product.CHECKOUT.resolve("bin/promtool").toString())
                .arguments("check", "config", "compose-prometheus.yaml")
                .in(DOCKER)
                .run();

        assertThat(checked.succeeded().out()).contains("monitoring/alerts.yaml", "rules found");
    }

    @Test
    void healthCheckTellsARunningGatewayFromNone() {
        assertThat(healthCheck(SharedGateway.get().adminUri("/").getPort())).isZero();
        assertThat(healthCheck(Scratch.port())).isOne();
    }

    private static int healthCheck(int port) {
        return Command.of(DOCKER.resolve("healthcheck").toString(), "" + port)
                .run()
                .exitCode();
    }
}
