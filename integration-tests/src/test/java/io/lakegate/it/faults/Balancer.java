package io.lakegate.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.Servers;
import java.io.IOException;
import java.nio.file.Files;

/** HAProxy with the shipped configuration, in which only the addresses are changed. */
final class Balancer {
    /** It connects from here, so that a gateway can tell it from a client. */
    static final String ADDRESS = "127.0.0.2";

    private final int port = Scratch.port();

    Balancer(Gateway first, Gateway second) throws IOException {
        String configuration = Files.readString(Product.CHECKOUT.resolve("docker/haproxy.cfg"))
                .replace("bind :5432", "bind 127.0.0.1:" + port)
                .replace("10.0.0.11:5432 check port 8080", server(first))
                .replace("10.0.0.12:5432 check port 8080", server(second))
                .replaceFirst(" *server gateway3 .*\n", "");
        assertThat(configuration).doesNotContain(":5432", "10.0.");
        Servers.proxy(configuration, port, "haproxy", "-db", "-f");
    }

    private static String server(Gateway gateway) {
        return "127.0.0.1:%d check port %d source %s"
                .formatted(gateway.port(), gateway.adminUri("/").getPort(), ADDRESS);
    }

    /** The same login, through the proxy. */
    Endpoint before(Endpoint direct) {
        return new Endpoint("127.0.0.1", port, direct.database(), direct.user(), direct.password());
    }
}
