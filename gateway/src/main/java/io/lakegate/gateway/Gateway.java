package io.lakegate.gateway;

import io.lakegate.config.Config;
import io.lakegate.gateway.admin.AdminServer;
import io.lakegate.gateway.admin.Routes;
import io.lakegate.gateway.admin.Routes.Phase;
import io.lakegate.gateway.listener.Listener;
import io.lakegate.gateway.login.Logins;
import io.lakegate.gateway.net.Transport;
import io.lakegate.gateway.relay.Sessions;
import io.lakegate.gateway.sandbox.WallReport;
import io.lakegate.gateway.tenant.Tenants;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running gateway. */
public final class Gateway implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);

    /** The ports in use, which differ from the configured ones where those are 0. */
    public record BoundPorts(int clients, int admin) {}

    private final Config config;
    private final Transport transport = Transport.best();
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final EventLoopGroup loops =
            transport.newEventLoopGroup(Runtime.getRuntime().availableProcessors());

    /** Its own thread, so that a long scrape delays no session and a long result delays no probe. */
    private final EventLoopGroup adminLoop = transport.newEventLoopGroup(1);

    private final Tenants tenants;
    private final Sessions sessions;
    private volatile Phase phase = Phase.STARTING;

    public Gateway(Config config) {
        this.config = config;
        this.tenants = new Tenants(config, loops, registry, tenant -> TenantHooks.inGateway(tenant, registry));
        this.sessions = new Sessions(config, tenants, transport, registry);
    }

    /** Opens both ports before it starts any worker, so that a second copy started by mistake touches no lake. */
    public synchronized void start(Consumer<BoundPorts> announce) throws IOException {
        Listener listener = new Listener(config, new Logins(config, sessions, registry), registry);
        Channel clients = listener.open(loops, transport);
        Channel admin = AdminServer.open(config.admin(), new Routes(() -> phase, registry), adminLoop, transport);
        tenants.start();
        announce.accept(new BoundPorts(port(clients), port(admin)));
        // Linking the first native call takes a tenth of a second, which no client need wait for.
        Thread.ofPlatform().name("wall-report").daemon().start(() -> WallReport.log(config));
        phase = Phase.READY;
        clients.config().setAutoRead(true);
    }

    private static int port(Channel server) {
        return ((InetSocketAddress) server.localAddress()).getPort();
    }

    /** Drains, then stops the workers. The ports stay open meanwhile, for probes and cancel requests. */
    @Override
    public synchronized void close() {
        if (phase == Phase.READY) {
            LOG.info(
                    "Shutting down. Statements and transactions have {} s to finish.",
                    config.limits().drainTimeout().toSeconds());
        }
        phase = Phase.DRAINING;
        sessions.drain(config.limits().drainTimeout());
        tenants.close();
        loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
        adminLoop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
