package io.lakegate.gateway.listener;

import io.lakegate.config.Config;
import io.lakegate.gateway.login.Logins;
import io.lakegate.gateway.net.Ports;
import io.lakegate.gateway.net.Replies;
import io.lakegate.gateway.net.Transport;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Accepts clients. */
public final class Listener extends ChannelInitializer<Channel> {
    /** Sockets beyond max_connections, so that a full gateway still hears cancel requests and can say that it is full. */
    private static final int SPARE_SOCKETS = 1000;

    /** What may wait for a slow client before its worker is no longer read. */
    private static final WriteBufferWaterMark BACKLOG = new WriteBufferWaterMark(256 * 1024, 512 * 1024);

    private final Supplier<Config> config;
    private final Logins logins;
    private final AtomicLong sockets = new AtomicLong();

    public Listener(Supplier<Config> config, Logins logins, MeterRegistry registry) {
        this.config = config;
        this.logins = logins;
        Gauge.builder("lakegate.connections", sockets::get)
                .description("Open client sockets, logged in or not")
                .register(registry);
        Gauge.builder("lakegate.connections.limit", () -> config.get().limits().maxConnections())
                .description("limits.max_connections")
                .register(registry);
        Gauge.builder("lakegate.buffer.bytes", PooledByteBufAllocator.DEFAULT.metric()::usedDirectMemory)
                .description("Memory outside the heap that holds bytes on their way to and from clients")
                .register(registry);
    }

    /** Clients wait in the backlog until auto-read is turned on for the channel that this returns. */
    public Channel open(EventLoopGroup loops, Transport transport) throws IOException {
        ServerBootstrap server = new ServerBootstrap()
                .group(loops)
                .channel(transport.tcpServer())
                .option(ChannelOption.AUTO_READ, false)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.SO_KEEPALIVE, true)
                .childOption(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
                .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, BACKLOG)
                .childHandler(this);
        return Ports.open(
                server, config.get().listen().host(), config.get().listen().port(), "--port or listen.port");
    }

    @Override
    protected void initChannel(Channel client) {
        client.closeFuture().addListener(_ -> sockets.decrementAndGet());
        if (sockets.incrementAndGet() - SPARE_SOCKETS > config.get().limits().maxConnections()) {
            Replies.fatal(client, new SqlException(SqlState.TOO_MANY_CONNECTIONS, "sorry, too many clients already"))
                    .addListener(ChannelFutureListener.CLOSE);
        } else {
            logins.begin(client);
            if (isTrustedProxy(client)) {
                ProxyHeader.require(client);
            }
        }
    }

    private boolean isTrustedProxy(Channel client) {
        return client.remoteAddress() instanceof InetSocketAddress peer
                && config.get().listen().trustedProxies().stream()
                        .anyMatch(network -> network.contains(peer.getAddress()));
    }
}
