package io.lakegate.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A gateway's whole configuration. Defaults are filled in, paths are absolute, and maps keep the file's order.
 *
 * @param control where the control database is, in SQLite or PostgreSQL
 */
public record Config(
        Listen listen,
        Admin admin,
        Path dataDir,
        Tls tls,
        Limits limits,
        Log log,
        Catalog control,
        @Nullable Oidc oidc,
        Map<String, User> users,
        Map<String, TenantConfig> tenants) {

    /** Port 0 asks for any free port. A connection from a trusted proxy starts with a PROXY header. */
    public record Listen(String host, int port, List<Network> trustedProxies) {}

    public record Admin(String host, int port, @Nullable Secret token) {}

    /** The certificate and its key are both given or both absent. */
    public record Tls(
            Mode mode, @Nullable Path cert, @Nullable Path key) {
        public enum Mode {
            PREFER,
            REQUIRE,
            DISABLE
        }
    }

    public record Limits(
            int maxConnections,
            Duration loginTimeout,
            Duration queueTimeout,
            int maxMessageSize,
            Duration drainTimeout,
            Duration parkAfter) {}

    /** @param slowQuery from how long a statement is logged; zero is never */
    public record Log(LogFormat format, Duration slowQuery) {}

    public enum LogFormat {
        TEXT,
        JSON
    }

    /** There are one or two passwords. Each is plain text, or a SCRAM-SHA-256 verifier in PostgreSQL's format. */
    public record User(
            String name,
            List<Secret> passwords,
            Map<String, Role> tenants,
            boolean admin,
            int maxConnections,
            UserLimits limits) {}

    /** @param statementTime zero is no limit */
    public record UserLimits(int maxRunning, Duration statementTime) {
        public static final UserLimits NONE = new UserLimits(Integer.MAX_VALUE, Duration.ZERO);
    }
}
