package io.lakegate.gateway.net;

import io.netty.channel.Channel;
import io.netty.util.AttributeKey;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** Where a client is: at the other end of its socket, unless a trusted proxy has said otherwise. */
public final class ClientAddress {
    private static final AttributeKey<InetAddress> TOLD = AttributeKey.valueOf(ClientAddress.class, "told");

    private ClientAddress() {}

    public static void set(Channel client, InetAddress address) {
        client.attr(TOLD).set(address);
    }

    public static InetAddress of(Channel client) {
        return client.hasAttr(TOLD)
                ? client.attr(TOLD).get()
                : ((InetSocketAddress) client.remoteAddress()).getAddress();
    }

    /** Empty for a socket that closed before anyone asked. */
    public static String text(Channel client) {
        return client.remoteAddress() == null ? "" : NetUtil.toAddressString(of(client));
    }
}
