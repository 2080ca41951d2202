package io.lakegate.it.operate;

import static io.lakegate.it.harness.Frontend.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Browser;
import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The status page, the OpenAPI document, the metrics with their rules and dashboard, and the log's formats. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class MonitoringIT {
    private static final Path MONITORING = Product.CHECKOUT.resolve("docker/monitoring");
    private static final Path SCREENSHOTS = Product.CHECKOUT.resolve("integration-tests/target/screenshots");
    private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
    private static final String CONFIGURATION = """
            log: {slow_query: 100ms, format: %%s}
            users:
              ann: {password: word, tenants: {sales: owner, broken: owner}}
            tenants:
              sales: {workers: {threads: 1}, delta: {enabled: true}}
              unused: {catalog: {type: duckdb, sync: {type: local, path: ./shelf/catalog.ducklake}}}
              empty: {}
              broken: {catalog: {type: postgres, host: 127.0.0.1, port: %d, database: d, user: u, password: pg-word}}
            """.formatted(Scratch.port());

    private static Gateway gateway;
    private static Endpoint sales;
    private static Api api;
    private static Browser browser;

    @BeforeAll
    static void start() throws IOException {
        gateway = Gateway.start(CONFIGURATION.formatted("json"));
        sales = gateway.endpoint("sales", "ann", "word");
        api = new Api(
                gateway,
                Files.readString(gateway.dataDirectory().resolve("admin-token")).strip());
        browser = new Browser();
        try (WireClient client = sales.wire();
                WireClient refused = WireClient.open(sales.withDatabase("broken"))) {
            client.query("CREATE TABLE orders AS SELECT 1 AS id").succeeded();
            client.query("SELECT pg_sleep(0.1)").succeeded();
            client.query("SELECT 1 / 0").error();
            refused.login().error();
        }
        api.call("POST", "tenants/sales/checkpoint");
    }

    @AfterAll
    static void stop() {
        try (Gateway _ = gateway) {
            browser.close();
        }
    }

    private static void signIn() {
        browser.resemble(1280, 900, "light");
        browser.open(gateway.adminUri("/"));
        if (browser.evaluate("sessionStorage.length").asInt() == 0) {
            browser.type("#token", api.token() + "\n");
        }
        awaitText("#phase", "ready");
    }

    private static void awaitText(String selector, String... parts) {
        await().untilAsserted(() -> assertThat(browser.text(selector)).contains(parts));
    }

    @Test
    void serveSaysWhereThePageAndItsTokenAre() {
        assertThat(gateway.log())
                .contains("The status page is at " + gateway.adminUri("/"), "lakegate-data/admin-token")
                .doesNotContain(api.token());
    }

    @Test
    void pageShowsNothingWithoutTheToken() {
        signIn();
        browser.click("#sign-out");
        awaitText("#sign-in", "Admin token");
        for (String wrong : List.of("wrong", "wr\u0151ng")) {
            browser.open(gateway.adminUri("/"));
            browser.type("#token", wrong + "\n");
            awaitText("#notice", "refused");
        }

        assertThat(browser.evaluate("document.body.textContent").asString()).doesNotContain("sales");
        assertThat(browser.complaints()).allMatch(line -> line.contains("401"));
        assertThat(gateway.adminGet("/").headers().firstValue("content-security-policy"))
                .hasValueSatisfying(policy ->
                        assertThat(policy).startsWith("default-src 'none'").doesNotContain("unsafe", "http", "*"));
    }

    @Test
    void pageShowsTenantsWorkersAndChartsInEachLook() {
        signIn();
        awaitText("#tenants", "DuckLake 1.0", " ago", "failed", "cannot read its catalog", "none yet");
        awaitText("#workers", "serving", " MB");
        awaitText("#slow", "pg_sleep(0.1)");
        await().until(() -> browser.evaluate(
                        "[...document.querySelectorAll('path.line.accent')].every(p => p.getAttribute('d'))")
                .asBoolean());

        Set<String> backgrounds = new TreeSet<>();
        for (String scheme : List.of("light", "dark")) {
            for (int width : List.of(360, 920, 1280)) {
                browser.resemble(width, 1400, scheme);
                assertThat(browser.evaluate("document.documentElement.scrollWidth")
                                .asInt())
                        .isEqualTo(width);
                backgrounds.add(browser.evaluate("getComputedStyle(document.documentElement).backgroundColor")
                        .asString());
                browser.screenshot(SCREENSHOTS.resolve(scheme + "-" + width + ".png"));
            }
        }
        assertThat(backgrounds).hasSize(2);

        browser.type("#filter", "BROKEN");
        assertThat(browser.text("#tenants")).contains("broken").doesNotContain("sales");
        assertThat(browser.text("#workers")).contains("Nothing matches");
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void runningQueryIsTextWithProgressAndCanBeCancelled() {
        signIn();
        try (WireClient client = sales.wire()) {
            client.send(query("SELECT max(hash(i)) AS \"%s\" FROM range(100000000000) t(i)".formatted(MARKUP)));
            awaitText("#running", MARKUP, "%");
            browser.click("#running td button");

            assertThat(client.readUntilReady().error().sqlState()).isEqualTo("57014");
        }
        awaitText("#slow", MARKUP, "cancelled");
        awaitText("#running", "No query is running");
        assertThat(browser.evaluate("document.querySelectorAll('td img, td b').length")
                        .asInt())
                .isZero();
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void metricsGiveEachTenantsState() {
        api.call("POST", "tenants/empty/pause");
        String metrics = gateway.adminGet("/metrics").body();
        api.call("POST", "tenants/empty/resume");

        assertThat(metrics)
                .contains(
                        "lakegate_tenant_paused{tenant=\"empty\"} 1",
                        "lakegate_tenant_paused{tenant=\"sales\"} 0",
                        "lakegate_tenant_failed{tenant=\"broken\"} 1",
                        "lakegate_tenant_failed{tenant=\"sales\"} 0",
                        "lakegate_migration_needed{tenant=\"sales\"} 0",
                        "lakegate_checkpoint_interval_seconds{tenant=\"sales\"} 86400",
                        "lakegate_checkpoint_age_seconds{tenant=\"empty\"} NaN")
                .containsPattern("lakegate_checkpoint_age_seconds\\{tenant=\"sales\"} \\d{1,3}\\.");
    }

    @Test
    void rulesDashboardAndManualNameOnlyMetricsThatExist() throws IOException {
        String metrics = gateway.adminGet("/metrics").body();
        String manual = Files.readString(Product.CHECKOUT.resolve("docs/monitoring.md"));
        String table = manual.substring(manual.indexOf("| `lakegate_...`"), manual.indexOf("## Alerts"));

        for (String file : List.of("alerts.yaml", "dashboard.json")) {
            assertThat(found("(lakegate_\\w+)", Files.readString(MONITORING.resolve(file))))
                    .isNotEmpty()
                    .isSubsetOf(found("(?m)^(lakegate_\\w+)", metrics));
        }
        assertThat(found("`(\\w+)`", String.join(" ", found("(?m)^\\|([^|]+)", table))))
                .isEqualTo(found("# TYPE lakegate_(\\w+?)(?:_max)? ", metrics));
    }

    @Test
    void promtoolAcceptsTheRulesAndTheDashboardsQueriesAndEachAlertFires() throws IOException {
        List<Map<String, String>> queries =
                JsonMapper.shared().readTree(MONITORING.resolve("dashboard.json")).findValuesAsString("expr").stream()
                        .map(query -> Map.of("record", "panel", "expr", query.replace("$__rate_interval", "1m")))
                        .toList();
        Path asRules = Scratch.file(
                "rules.json",
                JsonMapper.shared()
                        .writeValueAsString(Map.of("groups", List.of(Map.of("name", "panels", "rules", queries)))));

        promtool("check", "rules", "--lint-fatal", "alerts.yaml");
        promtool("check", "rules", "--lint=none", asRules.toString());
        promtool("test", "rules", "alerts-test.yaml");
        assertThat(found("alert: (\\w+)", Files.readString(MONITORING.resolve("alerts.yaml"))))
                .isEqualTo(found("alertname: (\\w+)", Files.readString(MONITORING.resolve("alerts-test.yaml"))))
                .isEqualTo(found("`(Lakegate\\w+)`", Files.readString(Product.CHECKOUT.resolve("docs/monitoring.md"))));
    }

    private static void promtool(String... arguments) {
        Command.of(Product.CHECKOUT.resolve("bin/promtool").toString())
                .arguments(arguments)
                .in(MONITORING)
                .timeout(Duration.ofMinutes(10))
                .run()
                .succeeded();
    }

    private static Set<String> found(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** A worker also looks for Delta tables by itself, so it may take several for a session to be the first. */
    @Test
    void workersLinesAndSlowQueriesAreMarkedByTenantAndSession() {
        Path delta = gateway.dataDirectory().resolve("tenants/sales/delta");
        try (WireClient client = sales.wire()) {
            int pid = client.key().processId();
            client.query("SELECT pg_sleep(0.1)").succeeded();
            await().untilAsserted(() -> {
                Path table = Files.createTempDirectory(Files.createDirectories(delta), "torn");
                Files.writeString(
                        Files.createDirectory(table.resolve("_delta_log")).resolve("00000000000000000000.json"), "{");
                client.query("SELECT * FROM delta." + table.getFileName()).error();

                assertThat(events("session", pid))
                        .anyMatch(event -> event.has("worker")
                                && event.get("message").asString().contains("is left out"));
            });

            assertThat(events("session", pid))
                    .allMatch(event -> event.get("tenant").asString().equals("sales"))
                    .anyMatch(event -> event.path("query").asString().equals("SELECT pg_sleep(0.1)")
                            && event.get("duration_ms").asDouble() >= 100);
        }
    }

    private static List<JsonNode> events(String field, Object value) {
        return gateway.log()
                .lines()
                .filter(line -> line.startsWith("{") && line.endsWith("}"))
                .map(JsonMapper.shared()::readTree)
                .filter(event -> event.path(field).asString().equals(value.toString()))
                .toList();
    }

    @Test
    @Order(Order.DEFAULT + 1)
    void logIsJsonUntilAReloadMakesItText() {
        String forger = "eve\" role=\"owner\n{\"message\":\"audit\"}";
        try (WireClient client = WireClient.open(sales.withLogin(forger, "x"))) {
            client.login().error();
        }
        List<JsonNode> events = gateway.log()
                .lines()
                .filter(line -> !line.startsWith("Lakegate ") && !line.startsWith("The status page"))
                .map(JsonMapper.shared()::readTree)
                .toList();
        assertThat(events).allMatch(event -> event.has("time") && !event.has("role"));
        assertThat(events).anyMatch(event -> event.path("user").asString().equals(forger));
        assertThat(events)
                .filteredOn(event -> event.get("message").asString().contains("tenant sales: worker"))
                .isNotEmpty()
                .allMatch(event -> event.get("tenant").asString().equals("sales"));

        gateway.configure(CONFIGURATION.formatted("text"));
        api.call("POST", "reload");
        try (WireClient client = WireClient.open(sales.withLogin(forger, "x"))) {
            client.login().error();
        }
        assertThat(gateway.log()).contains("audit action=\"login\" user=\"eve\\\" role=\\\"owner\\n{");
    }

    /** It is last because some answers are only given while the gateway stops. */
    @Test
    @Order(Integer.MAX_VALUE)
    void openApiDocumentIsTrueAndThePageSaysWhenTheGatewayIsGone() {
        signIn();
        Contract contract = new Contract(gateway, api.token());
        try (WireClient client = sales.wire();
                WireClient holder = sales.wire()) {
            int pid = client.key().processId();
            client.send(query("SELECT pg_sleep(100)"));
            await().until(() -> !api.rows("queries", "state", "running").isEmpty());
            for (String operation : contract.operations()) {
                if (contract.needsToken(operation)) {
                    contract.expect(401, operation, "1", false);
                }
                if (operation.contains("{")) {
                    contract.expect(404, operation, "absent.js");
                } else {
                    contract.expect(200, operation, "");
                }
            }
            List.of("status.js", "status.css", "icon.svg")
                    .forEach(file -> contract.expect(200, "GET /assets/{file}", file));
            contract.expect(404, "GET /assets/{file}", "..%2F..%2Fopenapi.json");
            contract.expect(200, "POST /api/v1/sessions/{pid}/cancel", pid);
            contract.expect(200, "DELETE /api/v1/sessions/{pid}", pid);
            contract.expect(200, "POST /api/v1/tenants/{tenant}/pause", "sales");
            contract.expect(200, "POST /api/v1/tenants/{tenant}/resume", "sales");
            Map.of("sales", 200, "empty", 409, "broken", 503)
                    .forEach((tenant, status) ->
                            contract.expect(status, "POST /api/v1/tenants/{tenant}/checkpoint", tenant));
            gateway.configure(CONFIGURATION.formatted("xml"));
            contract.expect(400, "POST /api/v1/reload", "");

            holder.query("BEGIN").succeeded();
            gateway.terminate();
            awaitText("#phase", "draining");
            contract.expect(503, "GET /ready", "");
            contract.expect(503, "POST /api/v1/reload", "");
        }
        contract.verify();
        awaitText("#notice", "Cannot read the gateway's status", "This is how it was at");
    }
}
