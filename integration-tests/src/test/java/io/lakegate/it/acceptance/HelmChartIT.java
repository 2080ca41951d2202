package io.lakegate.it.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.config.Config;
import io.lakegate.config.yaml.ConfigLoader;
import io.lakegate.config.yaml.Overrides;
import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** What Helm makes of the chart and its example values. No cluster takes part. */
class HelmChartIT {
    private static final Path HELM = Product.CHECKOUT.resolve("docker/helm");
    private static final String POD = "/spec/template/spec";
    private static final String CONTAINER = POD + "/containers/0";

    private static Output helm(String command, String values) {
        return Command.of(Product.CHECKOUT.resolve("bin/helm").toString())
                .arguments(command.split(" "))
                .arguments(
                        "./lakegate",
                        "--values",
                        "example-values.yaml",
                        "--values",
                        Scratch.file("values.yaml", values).toString())
                .env("KUBECONFIG", "/dev/null")
                .in(HELM)
                .timeout(Duration.ofMinutes(5))
                .run();
    }

    /** By kind and name. */
    private static Map<String, JsonNode> render(String values) {
        return YAMLMapper.shared()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(
                        helm("template lakegate", values).succeeded().out())
                .readAll()
                .stream()
                .collect(Collectors.toMap(
                        each -> text(each, "/kind") + "/" + text(each, "/metadata/name"), each -> each));
    }

    private static String text(JsonNode node, String pointer) {
        return node.requiredAt(pointer).asString();
    }

    private static JsonNode named(JsonNode list, String name) {
        return list.valueStream()
                .filter(each -> text(each, "/name").equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static Path mounted(Path root, JsonNode deployment, String volume) {
        return Path.of(root + text(named(deployment.at(CONTAINER + "/volumeMounts"), volume), "/mountPath"));
    }

    @Test
    void lintFindsNothing() {
        assertThat(helm("lint --strict", "autoscaling: {enabled: true}")
                        .succeeded()
                        .out())
                .contains("0 chart(s) failed");
    }

    @Test
    void configurationLoadsFromThePodsMountsAndAgreesWithThePod() throws IOException {
        Map<String, JsonNode> objects = render("""
                drainSeconds: 120
                backupClaim: backups
                config: {listen: {trusted_proxies: [10.0.0.0/8]}, limits: {max_connections: 1000000}}""");
        JsonNode deployment = objects.get("Deployment/lakegate");
        Path root = Scratch.directory();
        Path secrets = Files.createDirectories(mounted(root, deployment, "secrets"));
        for (String key : List.of("admin-token", "etl-password", "catalog-password", "s3-secret")) {
            Files.writeString(secrets.resolve(key), "the " + key);
        }
        Path file = Files.writeString(
                mounted(root, deployment, "config"), text(objects.get("ConfigMap/lakegate"), "/data/lakegate.yaml"));

        Config config = ConfigLoader.load(file, new Overrides(null, null, null), Map.of());

        JsonNode ports = deployment.at(CONTAINER + "/ports");
        assertThat(named(ports, "postgres").get("containerPort").asInt())
                .isEqualTo(config.listen().port());
        assertThat(named(ports, "admin").get("containerPort").asInt())
                .isEqualTo(config.admin().port());
        assertThat(Files.readString(HELM.resolveSibling("Dockerfile")))
                .contains("\"--config\", \"/" + root.relativize(file) + "\"");
        assertThat(config.admin().token().reveal()).isEqualTo("the admin-token");
        assertThat(config.tls().mode()).isEqualTo(Config.Tls.Mode.REQUIRE);
        assertThat(config.tls().key())
                .isEqualTo(mounted(root, deployment, "tls").resolve("tls.key"));
        assertThat(Path.of(root + config.dataDir().toString()))
                .isEqualTo(mounted(root, deployment, "data"))
                .isEqualTo(mounted(root, deployment, "backups").getParent());
        assertThat(config.listen().trustedProxies()).hasToString("[10.0.0.0/8]");
        assertThat(config.limits().maxConnections()).isEqualTo(1_000_000);
        assertThat(config.limits().drainTimeout()).hasSeconds(120);
        assertThat(deployment.at(POD + "/terminationGracePeriodSeconds").asInt())
                .isGreaterThan(130);
    }

    @Test
    void threePodsAreProbedUnprivilegedAndEvictedOneAtATime() {
        Map<String, JsonNode> objects = render("");
        JsonNode deployment = objects.get("Deployment/lakegate");

        Map.of(
                        "/spec/replicas",
                        "3",
                        POD + "/securityContext/runAsNonRoot",
                        "true",
                        CONTAINER + "/securityContext/readOnlyRootFilesystem",
                        "true",
                        CONTAINER + "/securityContext/allowPrivilegeEscalation",
                        "false",
                        CONTAINER + "/startupProbe/httpGet/path",
                        "/ready",
                        CONTAINER + "/readinessProbe/httpGet/path",
                        "/ready",
                        CONTAINER + "/livenessProbe/httpGet/path",
                        "/health")
                .forEach((pointer, value) ->
                        assertThat(text(deployment, pointer)).as(pointer).isEqualTo(value));
        JsonNode pods = deployment.requiredAt("/spec/selector/matchLabels");
        JsonNode budget = objects.get("PodDisruptionBudget/lakegate");
        JsonNode service = objects.get("Service/lakegate");
        assertThat(budget.at("/spec/selector/matchLabels")).isEqualTo(pods);
        assertThat(text(budget, "/spec/maxUnavailable")).isEqualTo("1");
        assertThat(service.at("/spec/selector")).isEqualTo(pods);
        assertThat(service.findValuesAsString("targetPort")).containsExactly("postgres");
        assertThat(objects).doesNotContainKey("HorizontalPodAutoscaler/lakegate");
    }

    @Test
    void autoscalerAloneDecidesTheNumberOfPods() {
        Map<String, JsonNode> objects = render("autoscaling: {enabled: true}");

        assertThat(text(objects.get("HorizontalPodAutoscaler/lakegate"), "/spec/scaleTargetRef/name"))
                .isEqualTo("lakegate");
        assertThat(objects.get("Deployment/lakegate").get("spec").has("replicas"))
                .isFalse();
    }

    @Test
    void changedConfigurationReplacesThePodsAndMayUseNamedConnections() {
        JsonNode before = render("").get("Deployment/lakegate");
        JsonNode after = render("""
                config:
                  connections: {db: {type: postgres, database: lakes}, store: {path: "s3://lake/more/"}}
                  tenants: {more: {catalog: {connection: db}, storage: {connection: store}}}""").get("Deployment/lakegate");

        assertThat(after.at("/spec/template")).isNotEqualTo(before.at("/spec/template"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            config: {tenants: {own: {}}}                                | config.tenants.own.catalog needs type: postgres
            config: {tenants: {sales: {storage: {path: /lake}}}}        | config.tenants.sales.storage needs a path in an object store
            config: {users: {bi: {password: hunter2}}}                  | config.users.bi.password would be readable
            config: {tenants: {sales: {storage: {secret: hunter2}}}}    | a value of "secret" in config would be readable
            config: {connections: {db: {password: $hunter2}}}           | a value of "password" in config would be readable
            config: {users: {bi: {password: ["${file:a}", hunter2]}}}   | config.users.bi.password would be readable
            config: {control: {password: hunter2}}                      | a value of "password" in config would be readable
            config: {limits: {drain_timeout: 1h}}                       | config.limits.drain_timeout is set by the chart
            replica: 2                                                  | replica
            """)
    void valuesThatWouldLoseALakeShowASecretOrBeIgnoredAreRefused(String values, String reason) {
        Output refused = helm("template lakegate", values);

        assertThat(refused.exitCode()).isOne();
        assertThat(refused.err()).contains(reason).doesNotContain("hunter2");
    }
}
