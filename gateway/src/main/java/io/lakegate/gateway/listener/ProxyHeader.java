package io.lakegate.gateway.listener;

import io.lakegate.gateway.net.ClientAddress;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.haproxy.HAProxyProxiedProtocol.AddressFamily;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.util.Objects;

/**
 * Takes the client's address from a PROXY header, version 1 or 2. A trusted proxy must send one: were it optional, the
 * clients of a proxy that sends none could write their own.
 */
final class ProxyHeader extends SimpleChannelInboundHandler<HAProxyMessage> {
    /** For version 2's optional fields, none of which is used. */
    private static final int MOST_EXTRA_BYTES = 2048;

    private ProxyHeader() {}

    /** Goes ahead of the login, whose time limit covers the header, and which reports its faults. */
    static void require(Channel client) {
        client.pipeline().addFirst(new FirstByte(), new HAProxyMessageDecoder(MOST_EXTRA_BYTES), new ProxyHeader());
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, HAProxyMessage header) {
        // A proxy's own health check names no client.
        AddressFamily family = header.proxiedProtocol().addressFamily();
        if (family == AddressFamily.AF_IPv4 || family == AddressFamily.AF_IPv6) {
            ClientAddress.set(
                    context.channel(),
                    Objects.requireNonNull(NetUtil.createInetAddressFromIpAddressString(header.sourceAddress())));
        }
        context.pipeline().remove(this);
    }

    /** The decoder's own message quotes the bytes. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        context.fireExceptionCaught(
                failure instanceof IOException || failure.getCause() instanceof SqlException
                        ? failure
                        : new DecoderException(new SqlException(SqlState.PROTOCOL_VIOLATION, "invalid PROXY header")));
    }

    /** A request for TLS is shorter than any header, so the decoder alone would leave its sender waiting. */
    private static final class FirstByte extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf bytes = (ByteBuf) message;
            byte first = bytes.getByte(bytes.readerIndex());
            if (first == 'P' || first == '\r') {
                context.fireChannelRead(bytes);
                context.pipeline().remove(this);
                return;
            }
            bytes.release();
            context.fireExceptionCaught(new DecoderException(
                    new SqlException(SqlState.PROTOCOL_VIOLATION, "expected a PROXY header from this address")
                            .withHint("It is in listen.trusted_proxies. Connect through the proxy, and have that send"
                                    + " the PROXY protocol.")));
        }
    }
}
