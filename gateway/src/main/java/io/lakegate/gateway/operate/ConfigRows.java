package io.lakegate.gateway.operate;

import io.lakegate.config.Config;
import io.lakegate.config.Network;
import io.lakegate.config.Oidc;
import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.pool.WorkerBudget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The configuration in force, by the file's keys. Each is picked by hand, so that a new secret cannot slip in. */
final class ConfigRows {
    private final List<Map.Entry<String, String>> rows = new ArrayList<>();

    private ConfigRows() {}

    static List<Map.Entry<String, String>> of(Config config) {
        ConfigRows all = new ConfigRows();
        all.add("listen.host", config.listen().host());
        all.add("listen.port", config.listen().port());
        all.add(
                "listen.trusted_proxies",
                config.listen().trustedProxies().stream().map(Network::toString).collect(Collectors.joining(", ")));
        all.add("admin.host", config.admin().host());
        all.add("admin.port", config.admin().port());
        all.add("data_dir", config.dataDir());
        all.add("tls.mode", config.tls().mode());
        all.add("tls.cert", config.tls().cert());
        all.add("log.format", config.log().format());
        all.add("log.slow_query", config.log().slowQuery());
        Config.Limits limits = config.limits();
        all.add("limits.max_connections", limits.maxConnections());
        all.add("limits.login_timeout", limits.loginTimeout());
        all.add("limits.queue_timeout", limits.queueTimeout());
        all.add("limits.max_message_size", limits.maxMessageSize() / 1024 + "kB");
        all.add("limits.park_after", limits.parkAfter());
        all.add("limits.drain_timeout", limits.drainTimeout());
        all.add("control", config.control().describe());
        if (config.oidc() != null) {
            all.addOidc("auth.oidc.", config.oidc());
        }
        config.users().forEach((name, user) -> all.addUser("users." + name + ".", user));
        config.tenants().forEach((name, tenant) -> all.addTenant("tenants." + name + ".", tenant));
        return all.rows;
    }

    private void addOidc(String prefix, Oidc oidc) {
        add(prefix + "issuer", oidc.issuer());
        add(prefix + "jwks_file", oidc.jwksFile());
        add(prefix + "audience", oidc.audience());
        add(prefix + "user_claim", oidc.userClaim());
        add(prefix + "users", String.join(", ", oidc.users()));
        add(prefix + "groups_claim", oidc.groupsClaim());
        oidc.groups().forEach((name, group) -> {
            group.tenants().forEach((tenant, role) -> add(prefix + "groups." + name + ".tenants." + tenant, role));
            add(prefix + "groups." + name + ".roles", String.join(", ", group.roles()));
        });
    }

    private void addUser(String prefix, Config.User user) {
        add(prefix + "admin", user.admin());
        add(prefix + "max_connections", user.maxConnections());
        add(prefix + "limits.max_running", user.limits().maxRunning());
        add(prefix + "limits.statement_time", user.limits().statementTime());
        user.tenants().forEach((tenant, role) -> add(prefix + "tenants." + tenant, role));
    }

    private void addTenant(String prefix, TenantConfig tenant) {
        add(prefix + "catalog", tenant.catalog().describe());
        tenant.places().forEach((key, storage) -> add(prefix + key + ".path", storage.dataPath()));
        add(prefix + "lake.checkpoint_interval", tenant.lake().checkpointInterval());
        add(prefix + "lake.expire_snapshots_after", tenant.lake().expireSnapshotsAfter());
        add(prefix + "lake.migrate", tenant.lake().migrate());
        add(prefix + "lake.keys", tenant.lake().keys());
        TenantConfig.Workers workers = tenant.workers();
        WorkerBudget budget = WorkerBudget.of(workers);
        add(prefix + "workers.min", workers.min());
        add(prefix + "workers.max", workers.max());
        add(prefix + "workers.sessions", workers.sessions());
        add(prefix + "workers.memory_limit", (budget.engine() >> 20) + "MB");
        add(prefix + "workers.threads", budget.threads());
        add(prefix + "workers.idle_timeout", workers.idleTimeout());
        add(prefix + "workers.max_age", workers.maxAge());
        add(prefix + "workers.max_resident", (WorkerBudget.maxResident(workers) >> 20) + "MB");
        add(prefix + "limits.max_connections", tenant.limits().maxConnections());
        add(prefix + "limits.max_running", tenant.limits().maxRunning());
        tenant.settings().forEach((name, value) -> add(prefix + "settings." + name, value));
    }

    private void add(String key, @Nullable Object value) {
        String text = switch (value) {
            case null -> "";
            case Integer number when number == Integer.MAX_VALUE -> "";
            case Duration time -> time.toMillisPart() == 0 ? time.toSeconds() + "s" : time.toMillis() + "ms";
            case Enum<?> choice -> choice.name().toLowerCase(Locale.ROOT);
            default -> value.toString();
        };
        rows.add(Map.entry(key, text));
    }
}
