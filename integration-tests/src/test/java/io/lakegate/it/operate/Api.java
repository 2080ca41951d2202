package io.lakegate.it.operate;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Unchecked;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A gateway's admin API. */
public record Api(Gateway gateway, String token) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    HttpResponse<String> send(String method, String route) {
        HttpRequest request = HttpRequest.newBuilder(gateway.adminUri("/api/v1/" + route))
                .header("Authorization", "Bearer " + token)
                .method(method, HttpRequest.BodyPublishers.noBody())
                .timeout(Duration.ofMinutes(1))
                .build();
        return Unchecked.get(() -> HTTP.send(request, HttpResponse.BodyHandlers.ofString()));
    }

    JsonNode call(String method, String route) {
        HttpResponse<String> response = send(method, route);
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        return JsonMapper.shared().readTree(response.body());
    }

    /** The rows of a listing that have this value. */
    public List<JsonNode> rows(String listing, String field, Object value) {
        return call("GET", listing)
                .valueStream()
                .filter(row -> row.get(field).asString().equals(value.toString()))
                .toList();
    }
}
