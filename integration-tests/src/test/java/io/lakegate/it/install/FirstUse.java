package io.lakegate.it.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import java.nio.file.Path;

/** What any way of installing must be good for: serve, load, query, restart, and query again. */
final class FirstUse {
    private static final String TOTAL = "SELECT count(*), sum(total) FROM orders";

    private FirstUse() {}

    /** The gateway is not started yet, and has the user lake with the password pw. It is left running. */
    static Endpoint run(Gateway gateway, Path home, String... optionsAtRestart) {
        Endpoint lake = gateway.from(home.resolve("bin/lakegate")).start().endpoint("lake", "lake", "pw");

        assertThat(lake.psql(
                                "CREATE TABLE orders (id int, placed date, product text, total numeric(10,2))",
                                "\\copy orders FROM '%s' CSV HEADER"
                                        .formatted(home.resolve("docs/examples/orders.csv")),
                                TOTAL)
                        .lines())
                .containsExactly("CREATE TABLE", "COPY 5", "5|74.00");
        assertThat(gateway.stop()).isZero();
        gateway.options(optionsAtRestart).start();
        assertThat(lake.lines(TOTAL)).containsExactly("5|74.00");
        return lake;
    }
}
