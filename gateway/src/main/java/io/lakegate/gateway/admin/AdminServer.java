package io.lakegate.gateway.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.config.Config;
import io.lakegate.config.Secret;
import io.lakegate.gateway.admin.Routes.Route;
import io.lakegate.gateway.net.Ports;
import io.lakegate.gateway.net.Transport;
import io.lakegate.gateway.operate.Caller;
import io.lakegate.protocol.SqlException;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.netty.handler.flow.FlowControlHandler;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers one HTTP connection from the {@link Routes}. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close to the channel's handlers.
public final class AdminServer extends SimpleChannelInboundHandler<FullHttpRequest> {
    private static final Logger LOG = LoggerFactory.getLogger(AdminServer.class);
    private static final int MAX_BODY_BYTES = 64 * 1024;
    private static final int IDLE_SECONDS = 120;

    private final Routes routes;

    private final Secret generatedToken;

    private AdminServer(Routes routes, Secret generatedToken) {
        this.generatedToken = generatedToken;
        this.routes = routes;
    }

    public static Channel open(
            Config.Admin address, Routes routes, Secret generatedToken, EventLoopGroup loops, Transport transport)
            throws IOException {
        ServerBootstrap server = new ServerBootstrap()
                .group(loops)
                .channel(transport.tcpServer())
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline()
                                .addLast(new IdleStateHandler(0, 0, IDLE_SECONDS), new HttpServerCodec())
                                .addLast(new HttpServerKeepAliveHandler(), new HttpObjectAggregator(MAX_BODY_BYTES))
                                .addLast(new FlowControlHandler(), new AdminServer(routes, generatedToken));
                    }
                });
        return Ports.open(server, address.host(), address.port(), "--admin-port or admin.port");
    }

    /** An operation may block. The next request is read only when this one's answer has left. */
    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        context.channel().config().setAutoRead(false);
        String[] authorization =
                request.headers().get(HttpHeaderNames.AUTHORIZATION, "").split(" +", 2);
        Caller caller = Caller.bearer(
                authorization.length == 2 && authorization[0].equalsIgnoreCase("Bearer") ? authorization[1] : "",
                NetUtil.toAddressString(((InetSocketAddress) context.channel().remoteAddress()).getAddress()),
                generatedToken);
        Thread.startVirtualThread(() -> context.writeAndFlush(respond(request, caller))
                .addListener(_ -> context.channel().config().setAutoRead(true)));
    }

    /** The request's body has been released, and no route reads one. */
    private FullHttpResponse respond(FullHttpRequest request, Caller caller) {
        if (request.decoderResult().isFailure()) {
            FullHttpResponse response = response(Answer.error(HttpResponseStatus.BAD_REQUEST, "not an HTTP request"));
            HttpUtil.setKeepAlive(response, false);
            return response;
        }
        String path = new QueryStringDecoder(request.uri()).rawPath();
        List<Route> candidates = routes.at(path);
        if (candidates.isEmpty()) {
            return response(Answer.error(HttpResponseStatus.NOT_FOUND, "no such route"));
        }
        // The codec leaves the body out of an answer to HEAD.
        HttpMethod method = request.method().equals(HttpMethod.HEAD) ? HttpMethod.GET : request.method();
        for (Route route : candidates) {
            if (route.method().equals(method)) {
                return response(perform(route, caller, route.argumentIn(path).orElseThrow()));
            }
        }
        String allowed = String.join(
                ", ", candidates.stream().map(route -> route.method().name()).toList());
        FullHttpResponse response = response(Answer.error(HttpResponseStatus.METHOD_NOT_ALLOWED, "use " + allowed));
        response.headers().set(HttpHeaderNames.ALLOW, allowed);
        return response;
    }

    private static Answer perform(Route route, Caller caller, String argument) {
        try {
            return route.action().apply(caller, argument);
        } catch (SqlException e) {
            return Answer.of(e);
        } catch (RuntimeException e) {
            LOG.error("{} {} failed", route.method(), route.path(), e);
            return Answer.error(HttpResponseStatus.INTERNAL_SERVER_ERROR, "internal error; the log has the details");
        }
    }

    private static FullHttpResponse response(Answer answer) {
        byte[] body = answer.body().getBytes(UTF_8);
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, answer.status(), Unpooled.wrappedBuffer(body));
        response.headers()
                .set(HttpHeaderNames.CONTENT_TYPE, answer.contentType())
                .set(HttpHeaderNames.CACHE_CONTROL, HttpHeaderValues.NO_STORE)
                .set(HttpHeaderNames.CONTENT_SECURITY_POLICY, Bundled.CONTENT_SECURITY_POLICY)
                .set("x-content-type-options", "nosniff")
                .setInt(HttpHeaderNames.CONTENT_LENGTH, body.length);
        if (answer.status().equals(HttpResponseStatus.UNAUTHORIZED)) {
            response.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, "Bearer");
        }
        return response;
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        boolean isAtWork =
                !context.channel().config().isAutoRead() && context.channel().isWritable();
        if (event instanceof IdleStateEvent && !isAtWork) {
            context.close();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        if (!(failure instanceof IOException)) {
            LOG.warn("An admin request from {} failed", context.channel().remoteAddress(), failure);
        }
        context.close();
    }
}
