package io.lakegate.it.harness;

import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Headless Chromium, driven through WebDriver. It can reach nothing but 127.0.0.1. */
public final class Browser implements AutoCloseable {
    private static final String CAPABILITIES = """
            {"capabilities": {"alwaysMatch": {
              "goog:loggingPrefs": {"browser": "WARNING"},
              "goog:chromeOptions": {"args": [
                %s"--headless", "--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars", "--disable-quic",
                "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]}}}}
            """.formatted(isRoot() ? "\"--no-sandbox\", " : "");

    private final String session;

    public Browser() {
        int port = Scratch.port();
        Servers.installed(Command.of("chromedriver", "--port=" + port), port);
        String sessions = "http://127.0.0.1:" + port + "/session";
        session = sessions + "/" + post(sessions, CAPABILITIES).get("sessionId").asString();
    }

    /** Chromium does not start as root with its sandbox on. */
    private static boolean isRoot() {
        return "root".equals(System.getProperty("user.name"));
    }

    public void open(URI page) {
        command("/url", Map.of("url", page.toString()));
    }

    /** The value of a JavaScript expression in the page. */
    public JsonNode evaluate(String expression) {
        return command("/execute/sync", Map.of("script", "return " + expression, "args", List.of()));
    }

    /** The text that a person sees in the first element that matches. */
    public String text(String selector) {
        return evaluate("[document.querySelector(`%s`)].map(e => e?.checkVisibility() ? e.innerText : '')[0]"
                        .formatted(selector))
                .asString();
    }

    public void click(String selector) {
        command(element(selector) + "/click", Map.of());
    }

    public void type(String selector, String text) {
        command(element(selector) + "/value", Map.of("text", text));
    }

    /** @param scheme light or dark */
    public void resemble(int width, int height, String scheme) {
        devTools(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
        devTools(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    public void screenshot(Path file) {
        String png = devTools("Page.captureScreenshot", Map.of()).get("data").asString();
        Unchecked.run(() -> {
            Files.createDirectories(file.getParent());
            Files.write(file, Base64.getDecoder().decode(png));
        });
    }

    /** The console's warnings and errors since the last call, which include failed and forbidden requests. */
    public List<String> complaints() {
        return command("/se/log", Map.of("type", "browser"))
                .valueStream()
                .map(entry -> entry.get("message").asString())
                .toList();
    }

    @Override
    public void close() {
        Servers.send(HttpRequest.newBuilder(URI.create(session)).DELETE());
    }

    private String element(String selector) {
        JsonNode found = command("/element", Map.of("using", "css selector", "value", selector));
        return "/element/" + found.iterator().next().asString();
    }

    private JsonNode devTools(String name, Map<String, ?> parameters) {
        return command("/goog/cdp/execute", Map.of("cmd", name, "params", parameters));
    }

    private JsonNode command(String path, Map<String, ?> body) {
        return post(session + path, JsonMapper.shared().writeValueAsString(body));
    }

    private static JsonNode post(String address, String body) {
        return JsonMapper.shared()
                .readTree(Servers.send(HttpRequest.newBuilder(URI.create(address))
                        .timeout(Duration.ofMinutes(2))
                        .POST(HttpRequest.BodyPublishers.ofString(body))))
                .get("value");
    }
}
