package io.lakegate.it.operate;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Python;
import io.lakegate.it.harness.Unchecked;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Makes requests, and holds their answers and the gateway's OpenAPI document to each other. */
final class Contract {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final String VALIDATE = """
            import json, sys
            import jsonschema, openapi_spec_validator
            given = json.load(sys.stdin)
            document = given["document"]
            openapi_spec_validator.validate(document)
            for answer in given["answers"]:
                schema = {**answer["schema"], "components": document["components"]}
                jsonschema.Draft202012Validator(schema).validate(answer["body"])
            """;

    private final Gateway gateway;
    private final String token;
    private final JsonNode document;
    private final List<Map<String, Object>> answers = new ArrayList<>();
    private final Set<String> seen = new HashSet<>();

    Contract(Gateway gateway, String token) {
        this.gateway = gateway;
        this.token = token;
        document = JsonMapper.shared()
                .readTree(gateway.adminGet("/api/v1/openapi.json").body());
    }

    /** Each as "METHOD /path/{part}". */
    List<String> operations() {
        return document.get("paths")
                .propertyStream()
                .flatMap(path -> path.getValue().propertyNames().stream()
                        .map(method -> method.toUpperCase(Locale.ROOT) + " " + path.getKey()))
                .toList();
    }

    boolean needsToken(String operation) {
        return !described(operation).has("security");
    }

    /** It sends the token only where the document asks for one. */
    void expect(int status, String operation, Object argument) {
        expect(status, operation, argument, needsToken(operation));
    }

    void expect(int status, String operation, Object argument, boolean withToken) {
        String[] parts = operation.replaceFirst("\\{.*}", argument.toString()).split(" ", 2);
        HttpRequest.Builder request = HttpRequest.newBuilder(gateway.adminUri(parts[1]))
                .method(parts[0], HttpRequest.BodyPublishers.noBody())
                .timeout(Duration.ofMinutes(1));
        if (withToken) {
            request.header("Authorization", "Bearer " + token);
        }
        var answer = Unchecked.get(() -> HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString()));
        assertThat(answer.statusCode()).as("%s: %s", operation, answer.body()).isEqualTo(status);
        seen.add(operation + " " + status);

        JsonNode response = described(operation).get("responses").path("" + status);
        if (response.has("$ref")) {
            response = document.at(response.get("$ref").asString().substring(1));
        }
        String type = answer.headers().firstValue("content-type").orElseThrow().replaceFirst(";.*", "");
        assertThat(response.path("content").propertyNames())
                .as("the documented types of %s %d", operation, status)
                .contains(type);
        Object body = type.equals("application/json") ? JsonMapper.shared().readTree(answer.body()) : answer.body();
        if (body instanceof JsonNode json) {
            assertThat(json).as("%s needs something to validate", operation).isNotEmpty();
        }
        answers.add(Map.of("schema", response.get("content").get(type).get("schema"), "body", body));
    }

    /** The document is valid, each answer fits its schema, and each documented status has been seen. */
    void verify() {
        assertThat(seen)
                .containsExactlyInAnyOrderElementsOf(operations().stream()
                        .flatMap(operation -> described(operation).get("responses").propertyNames().stream()
                                .map(status -> operation + " " + status))
                        .toList());
        Python.command("-c", VALIDATE)
                .input(JsonMapper.shared().writeValueAsString(Map.of("document", document, "answers", answers)))
                .run()
                .succeeded();
    }

    private JsonNode described(String operation) {
        String[] parts = operation.split(" ", 2);
        return document.get("paths").get(parts[1]).get(parts[0].toLowerCase(Locale.ROOT));
    }
}
