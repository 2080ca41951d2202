package io.lakegate.gateway;

import static java.util.Objects.requireNonNull;

import io.lakegate.config.Config;
import io.lakegate.config.Secret;
import io.lakegate.gateway.admin.AdminServer;
import io.lakegate.gateway.admin.History;
import io.lakegate.gateway.admin.Routes;
import io.lakegate.gateway.admin.Routes.Phase;
import io.lakegate.gateway.control.SqlLogins;
import io.lakegate.gateway.listener.Listener;
import io.lakegate.gateway.log.LogLayout;
import io.lakegate.gateway.login.Logins;
import io.lakegate.gateway.net.Transport;
import io.lakegate.gateway.operate.Operations;
import io.lakegate.gateway.relay.Sessions;
import io.lakegate.gateway.sandbox.SandboxReport;
import io.lakegate.gateway.secret.PrivateFiles;
import io.lakegate.gateway.tenant.Tenant;
import io.lakegate.gateway.tenant.TenantHook;
import io.lakegate.gateway.tenant.Tenants;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running gateway. */
public final class Gateway implements AutoCloseable {
    /** In the data folder. It holds the admin token, unless the configuration gives one. */
    public static final String TOKEN_FILE = "admin-token";

    private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);

    /** The ports in use, which differ from the configured ones where those are 0. */
    public record BoundPorts(int clients, int admin) {}

    private final AtomicReference<Config> live;
    private final Reloader reloader;
    private final Operations operations;
    private volatile @Nullable Logins logins;
    private final Transport transport = Transport.best();
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final EventLoopGroup loops =
            transport.newEventLoopGroup(Runtime.getRuntime().availableProcessors());

    /** Its own thread, so that a long scrape delays no session and a long result delays no probe. */
    private final EventLoopGroup adminLoop = transport.newEventLoopGroup(1);

    private final SqlLogins sqlLogins;
    private final Tenants tenants;
    private final Sessions sessions;
    private volatile Phase phase = Phase.STARTING;
    private @Nullable Channel clientPort;

    /** @param source reads the configuration, now and at each reload */
    public Gateway(Supplier<Config> source) {
        this.live = new AtomicReference<>(source.get());
        LogLayout.use(config().log().format());
        this.sqlLogins = new SqlLogins(() -> config().control());
        this.tenants = new Tenants(live::get, loops, registry, this::hooksOf);
        this.sessions = new Sessions(live::get, tenants, sqlLogins, transport, registry);
        this.reloader = new Reloader(source, live, tenants, sessions);
        this.operations = new Operations(live::get, tenants, sessions, this::reload);
    }

    private List<TenantHook> hooksOf(Tenant tenant) {
        new TenantGauges(tenant, registry).register(name -> sessions.isPaused(name));
        return TenantHooks.inGateway(
                tenant, registry, question -> requireNonNull(logins).change(tenant.name(), question));
    }

    public Config config() {
        return requireNonNull(live.get());
    }

    public Operations operations() {
        return operations;
    }

    public Tenant tenant(String name) {
        return tenants.require(name);
    }

    /** False from the moment that it begins to stop. */
    public boolean isReady() {
        return phase == Phase.READY;
    }

    private void reload() {
        Logins current = logins;
        if (phase != Phase.READY || current == null) {
            throw new SqlException(SqlState.CANNOT_CONNECT_NOW, "the gateway is starting or shutting down");
        }
        reloader.reload(current);
    }

    /** Opens both ports before it starts any worker, so that a second copy started by mistake touches no lake. */
    public synchronized void start(Consumer<BoundPorts> announce) throws IOException {
        Config config = config();
        logins = new Logins(config, sessions, sqlLogins, operations, registry);
        Listener listener = new Listener(live::get, logins, registry);
        Channel clients = listener.open(loops, transport);
        clientPort = clients;
        Secret generatedToken =
                new Secret(PrivateFiles.keptSecret(config.dataDir().resolve(TOKEN_FILE)));
        Routes routes = new Routes(() -> phase, registry, operations, History.kept(registry, adminLoop));
        Channel admin = AdminServer.open(config.admin(), routes, generatedToken, adminLoop, transport);
        tenants.start();
        sqlLogins.start(sessions::endWithdrawn);
        announce.accept(new BoundPorts(port(clients), port(admin)));
        // Linking the first native call takes a tenth of a second, which no client need wait for.
        Thread.ofPlatform().name("sandbox-report").daemon().start(() -> SandboxReport.log(config));
        phase = Phase.READY;
        clients.config().setAutoRead(true);
    }

    private static int port(Channel server) {
        return ((InetSocketAddress) server.localAddress()).getPort();
    }

    /** Drains, then stops the workers. The ports stay open meanwhile, for probes and cancel requests. */
    @Override
    public synchronized void close() {
        Config config = config();
        if (phase == Phase.READY) {
            LOG.info(
                    "Shutting down. Statements and transactions have {} s to finish.",
                    config.limits().drainTimeout().toSeconds());
        }
        phase = Phase.DRAINING;
        sessions.drain(config.limits().drainTimeout());
        tenants.close();
        sqlLogins.close();
        // A load balancer may still send clients, which a loop that is stopping would refuse with a stack trace.
        if (clientPort != null) {
            clientPort.close().awaitUninterruptibly();
        }
        loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
        adminLoop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
