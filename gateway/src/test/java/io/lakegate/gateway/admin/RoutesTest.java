package io.lakegate.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.gateway.operate.Operations;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** MonitoringIT holds the document's statuses and schemas to a running gateway. */
class RoutesTest {
    @Test
    @SuppressWarnings("NullAway") // No route is performed.
    void openApiDocumentListsExactlyTheRoutes() {
        PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        Routes routes = new Routes(null, registry, new Operations(null, null, null, null), new History(registry, 0));

        List<String> documented = JsonMapper.shared()
                .readTree(Bundled.openApi().body())
                .get("paths")
                .propertyStream()
                .flatMap(path -> path.getValue().propertyNames().stream()
                        .map(method -> method.toUpperCase(Locale.ROOT) + " " + path.getKey()))
                .toList();

        assertThat(routes.all().stream().map(route -> route.method() + " " + route.path()))
                .containsExactlyInAnyOrderElementsOf(documented);
    }
}
