package io.lakegate.gateway.admin;

import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpResponseStatus.SERVICE_UNAVAILABLE;

import io.lakegate.gateway.operate.Caller;
import io.lakegate.gateway.operate.Operations;
import io.lakegate.gateway.operate.Subject;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.handler.codec.http.HttpMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** The table of what the admin port serves, which openapi.json describes. Each operation checks the token itself. */
public final class Routes {
    private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";
    private static final String API = "/api/v1/";

    /** Where the gateway is in its life. */
    public enum Phase {
        STARTING,
        READY,
        DRAINING
    }

    /** A path has at most one part in braces, which stands for any. The action is given that part, and may block. */
    record Route(HttpMethod method, String path, BiFunction<Caller, String, Answer> action) {
        Optional<String> argumentIn(String given) {
            int open = path.indexOf('{');
            if (open < 0) {
                return path.equals(given) ? Optional.of("") : Optional.empty();
            }
            String end = path.substring(path.indexOf('}') + 1);
            return Optional.of(given)
                    .filter(_ -> given.startsWith(path.substring(0, open))
                            && given.endsWith(end)
                            && given.length() > open + end.length())
                    .map(_ -> given.substring(open, given.length() - end.length()))
                    .filter(argument -> !argument.contains("/"));
        }
    }

    private final List<Route> table = new ArrayList<>();

    public Routes(Supplier<Phase> phase, PrometheusMeterRegistry registry, Operations operations, History history) {
        get("/", _ -> Bundled.page());
        table.add(new Route(HttpMethod.GET, "/assets/{file}", (_, file) -> Bundled.asset(file)));
        get(API + "openapi.json", _ -> Bundled.openApi());
        get("/health", _ -> Answer.json(OK, Map.of("status", "ok")));
        get("/ready", _ -> readiness(phase.get()));
        get("/metrics", _ -> new Answer(OK, PROMETHEUS_TEXT, registry.scrape()));
        for (Subject subject : Subject.values()) {
            get(
                    API + subject.name().toLowerCase(Locale.ROOT),
                    caller -> Answer.json(OK, operations.show(caller, subject).json()));
        }
        get(API + "history", caller -> {
            operations.require(caller);
            return Answer.json(OK, history.samples());
        });
        change(HttpMethod.POST, "reload", (caller, _) -> operations.reload(caller));
        change(
                HttpMethod.POST,
                "tenants/{tenant}/pause",
                (caller, tenant) -> operations.setPaused(caller, tenant, true));
        change(
                HttpMethod.POST,
                "tenants/{tenant}/resume",
                (caller, tenant) -> operations.setPaused(caller, tenant, false));
        change(HttpMethod.POST, "tenants/{tenant}/checkpoint", operations::checkpoint);
        change(HttpMethod.POST, "sessions/{pid}/cancel", (caller, pid) -> operations.signal(caller, pid, false));
        change(HttpMethod.DELETE, "sessions/{pid}", (caller, pid) -> operations.signal(caller, pid, true));
    }

    private void get(String path, Function<Caller, Answer> action) {
        table.add(new Route(HttpMethod.GET, path, (caller, _) -> action.apply(caller)));
    }

    private void change(HttpMethod method, String path, BiConsumer<Caller, String> action) {
        table.add(new Route(method, API + path, (caller, argument) -> {
            action.accept(caller, argument);
            return Answer.json(OK, Map.of("status", "ok"));
        }));
    }

    private static Answer readiness(Phase phase) {
        return Answer.json(
                phase == Phase.READY ? OK : SERVICE_UNAVAILABLE,
                Map.of("status", phase.name().toLowerCase(Locale.ROOT)));
    }

    List<Route> all() {
        return List.copyOf(table);
    }

    List<Route> at(String path) {
        return table.stream()
                .filter(route -> route.argumentIn(path).isPresent())
                .toList();
    }
}
