package io.lakegate.gateway.net;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import java.io.IOException;
import java.net.InetSocketAddress;

/** Opens listening ports. */
public final class Ports {
    private Ports() {}

    /** A failure's message is one line, which ends by naming {@code setting} as the way to choose another port. */
    public static Channel open(ServerBootstrap server, String host, int port, String setting) throws IOException {
        InetSocketAddress address = new InetSocketAddress(host, port);
        if (address.isUnresolved()) {
            throw new IOException("cannot listen on \"%s\": no such host is known".formatted(host));
        }
        ChannelFuture bound =
                server.option(ChannelOption.SO_REUSEADDR, true).bind(address).awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException(
                    "cannot listen on %s:%d (%s). Choose another port with %s."
                            .formatted(host, port, bound.cause().getMessage(), setting),
                    bound.cause());
        }
        return bound.channel();
    }
}
