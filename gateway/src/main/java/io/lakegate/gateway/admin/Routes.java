package io.lakegate.gateway.admin;

import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.handler.codec.http.HttpMethod;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/** The table of what the admin port serves. These routes need no token. */
public final class Routes {
    private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

    /** Where the gateway is in its life. */
    public enum Phase {
        STARTING,
        READY,
        DRAINING
    }

    record Route(HttpMethod method, String path, Supplier<Answer> action) {}

    private final List<Route> table;

    public Routes(Supplier<Phase> phase, PrometheusMeterRegistry registry) {
        table = List.of(
                new Route(HttpMethod.GET, "/health", () -> Answer.json(OK, Map.of("status", "ok"))),
                new Route(HttpMethod.GET, "/ready", () -> readiness(phase.get())),
                new Route(HttpMethod.GET, "/metrics", () -> new Answer(OK, PROMETHEUS_TEXT, registry.scrape())));
    }

    private static Answer readiness(Phase phase) {
        return Answer.json(
                phase == Phase.READY ? OK : SERVICE_UNAVAILABLE,
                Map.of("status", phase.name().toLowerCase(Locale.ROOT)));
    }

    List<Route> at(String path) {
        return table.stream().filter(route -> route.path().equals(path)).toList();
    }
}
