package io.lakegate.it.front;

import static io.lakegate.it.front.Metrics.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;

class AdminIT {
    private final Gateway gateway = SharedGateway.get();

    @Test
    void healthSaysOkAndNothingElse() {
        HttpResponse<String> health = gateway.adminGet("/health?probe=1");

        assertThat(health.statusCode()).isEqualTo(200);
        assertThat(health.body()).isEqualTo("{\"status\":\"ok\"}");
        assertThat(health.headers().firstValue("content-type")).contains("application/json");
    }

    @Test
    void otherPathsAndMethodsAreRefused() throws IOException, InterruptedException {
        assertThat(gateway.adminGet("/absent").statusCode()).isEqualTo(404);
        assertThat(status("HEAD", "/ready")).isEqualTo(200);
        assertThat(status("DELETE", "/health")).isEqualTo(405);
    }

    @Test
    void metricsCountWorkAndHoldNothingThatAClientChose() {
        String failures = "lakegate_statements_seconds_count{outcome=\"error\"";
        double failuresBefore = Metrics.value(gateway, failures);
        double rowsBefore = Metrics.value(gateway, "lakegate_rows_total");
        try (WireClient client = SharedGateway.endpoint().wire();
                WireClient stranger = WireClient.open(gateway.endpoint("chosen", "chosen", "x"))) {
            client.query("SELECT * FROM range(7)").succeeded();
            client.query("SELECT * FROM chosen");
            stranger.login();
        }

        eventually(() -> Metrics.value(gateway, failures) > failuresBefore);
        assertThat(Metrics.value(gateway, "lakegate_rows_total")).isGreaterThanOrEqualTo(rowsBefore + 7);
        assertThat(Metrics.value(gateway, "lakegate_logins_total{outcome=\"bad_password\""))
                .isPositive();
        assertThat(gateway.adminGet("/metrics").body().lines())
                .allMatch(line -> line.startsWith("lakegate_") || line.startsWith("# "))
                .noneMatch(line -> line.contains("chosen"));
    }

    private int status(String method, String path) throws IOException, InterruptedException {
        HttpRequest request = HttpRequest.newBuilder(gateway.adminUri(path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        try (HttpClient http = HttpClient.newHttpClient()) {
            return http.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
        }
    }
}
