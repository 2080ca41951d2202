package io.lakegate.gateway.login;

import io.lakegate.gateway.cancel.CancelKey;
import io.lakegate.gateway.console.Console;
import io.lakegate.gateway.login.LoginThrottle.Verdict;
import io.lakegate.gateway.login.Logins.Outcome;
import io.lakegate.gateway.net.ClientAddress;
import io.lakegate.gateway.net.Replies;
import io.lakegate.gateway.operate.Caller;
import io.lakegate.gateway.relay.Admission;
import io.lakegate.gateway.relay.Audit;
import io.lakegate.gateway.relay.Sessions;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.codec.Frame;
import io.lakegate.protocol.codec.FrameDecoder;
import io.lakegate.protocol.codec.StartupDecoder;
import io.lakegate.protocol.message.LoginMessages;
import io.lakegate.protocol.message.StartupMessage;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection, from its first message until it becomes a session or is refused. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close to the channel's handlers.
final class Login extends SimpleChannelInboundHandler<Object> {
    private static final Logger LOG = LoggerFactory.getLogger(Login.class);

    /** PostgreSQL's own limit on a SASL message. */
    private static final int MAX_RESPONSE_LENGTH = 1024;

    /** What is expected of the client next. */
    private sealed interface Step {
        record Startup() implements Step {}

        record Mechanism(LoginRequest request, ScramExchange exchange) implements Step {}

        record FirstMessage(LoginRequest request, ScramExchange exchange) implements Step {}

        record Proof(LoginRequest request, ScramExchange exchange) implements Step {}

        /** Nothing: its proof waits behind earlier failures. */
        record Turn() implements Step {}

        record Over() implements Step {}
    }

    private final Logins logins;
    private final Accounts accounts;
    private final @Nullable ServerTls tls;
    private final Sessions sessions;

    private Step step = new Step.Startup();
    private @Nullable Future<?> deadline;
    private @Nullable LoginRequest asked;
    private boolean tlsAnswered;
    private boolean gssAnswered;

    Login(Logins logins, Accounts accounts, @Nullable ServerTls tls, Sessions sessions) {
        this.logins = logins;
        this.accounts = accounts;
        this.tls = tls;
        this.sessions = sessions;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        deadline = context.executor()
                .schedule(() -> timeOut(context.channel()), logins.timeout().toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        if (deadline != null) {
            deadline.cancel(false);
        }
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Object message) {
        Channel client = context.channel();
        try {
            switch (step) {
                case Step.Startup _ -> startup(client, (StartupMessage) message);
                case Step.Mechanism(var request, var exchange) ->
                    mechanism(client, request, exchange, ((Frame) message).body());
                case Step.FirstMessage(var request, var exchange) ->
                    challenge(client, request, exchange, rest(((Frame) message).body()));
                case Step.Proof(var request, var exchange) ->
                    conclude(client, request, exchange, rest(((Frame) message).body()));
                case Step.Turn _ -> throw new SqlException(SqlState.PROTOCOL_VIOLATION, "unexpected SASL response");
                case Step.Over _ -> {}
            }
        } catch (SqlException e) {
            refuse(client, e);
        }
    }

    private void startup(Channel client, StartupMessage message) {
        switch (message) {
            case StartupMessage.TlsRequest _ -> {
                checkFirstRequest(tlsAnswered, "SSL");
                tlsAnswered = true;
                Replies.send(client, out -> out.putByte(tls == null ? 'N' : 'S'));
                if (tls != null) {
                    client.pipeline().addFirst(tls.newHandler(client.alloc()));
                }
            }
            case StartupMessage.GssRequest _ -> {
                checkFirstRequest(gssAnswered, "GSSAPI encryption");
                gssAnswered = true;
                Replies.send(client, out -> out.putByte('N'));
            }
            // Clients before libpq 17 cancel in plain text, so TLS is never required here. They wait for the close.
            case StartupMessage.CancelRequest(int pid, int secret) -> {
                step = new Step.Over();
                sessions.cancel(new CancelKey(pid, secret), ClientAddress.of(client))
                        .whenComplete((_, _) -> client.close());
            }
            case StartupMessage.Startup startup -> offerScram(client, startup);
        }
    }

    private static void checkFirstRequest(boolean answered, String kind) {
        if (answered) {
            throw new SqlException(SqlState.PROTOCOL_VIOLATION, "received a second " + kind + " request");
        }
    }

    private void offerScram(Channel client, StartupMessage.Startup startup) {
        LoginRequest request = LoginRequest.of(startup.parameters());
        asked = request;
        sessions.checkAccepting();
        if (tls != null && tls.required() && !tlsAnswered) {
            throw new SqlException(SqlState.INVALID_AUTHORIZATION_SPECIFICATION, "this server requires TLS (SSL)")
                    .withHint("Connect with sslmode=require.");
        }
        ScramExchange exchange = new ScramExchange(
                accounts.verifierOf(request.user()),
                tls != null && tlsAnswered ? tls.certificateHash() : null,
                logins.newNonce());
        step = new Step.Mechanism(request, exchange);
        Replies.send(client, out -> {
            if (startup.minorVersion() > 0 || !startup.extensions().isEmpty()) {
                LoginMessages.negotiateProtocolVersion(out, startup.extensions());
            }
            LoginMessages.offerSasl(out, exchange.mechanisms());
        });
        client.pipeline().replace(StartupDecoder.class, null, new FrameDecoder(Login::checkResponse));
    }

    private static void checkResponse(char kind, int length) {
        if (kind != LoginMessages.RESPONSE_KIND) {
            throw new SqlException(
                    SqlState.PROTOCOL_VIOLATION, "expected SASL response, got message type " + (int) kind);
        }
        if (length > MAX_RESPONSE_LENGTH) {
            throw new SqlException(
                    SqlState.PROTOCOL_VIOLATION,
                    "invalid message length %d: a SASL response has at most %d".formatted(length, MAX_RESPONSE_LENGTH));
        }
    }

    private void mechanism(Channel client, LoginRequest request, ScramExchange exchange, WireReader in) {
        exchange.select(in.readCString());
        int length = in.readInt();
        byte[] initial = in.readBytes(length == -1 ? 0 : length);
        in.expectEnd();
        if (length == -1) {
            step = new Step.FirstMessage(request, exchange);
            Replies.send(client, out -> LoginMessages.saslContinue(out, ""));
        } else {
            challenge(client, request, exchange, WireReader.text(ByteBuffer.wrap(initial)));
        }
    }

    private void challenge(Channel client, LoginRequest request, ScramExchange exchange, String clientFirst) {
        String challenge = exchange.challenge(clientFirst);
        step = new Step.Proof(request, exchange);
        Replies.send(client, out -> LoginMessages.saslContinue(out, challenge));
    }

    private void conclude(Channel client, LoginRequest request, ScramExchange exchange, String clientFinal) {
        InetAddress address = ClientAddress.of(client);
        switch (logins.throttle().judge(address, request.user(), () -> exchange.conclude(clientFinal))) {
            case Verdict.Right(String signature) -> admit(client, request, signature);
            case Verdict.Wrong _ ->
                throw new SqlException(
                        SqlState.INVALID_PASSWORD,
                        "password authentication failed for user \"%s\"".formatted(request.user()));
            case Verdict.NotYet(long nanos) -> {
                step = new Step.Turn();
                client.eventLoop()
                        .schedule(() -> takeTurn(client, request, exchange, clientFinal), nanos, TimeUnit.NANOSECONDS);
            }
        }
    }

    private void takeTurn(Channel client, LoginRequest request, ScramExchange exchange, String clientFinal) {
        try {
            if (step instanceof Step.Turn && client.isActive()) {
                conclude(client, request, exchange, clientFinal);
            }
        } catch (SqlException e) {
            refuse(client, e);
        }
    }

    private void admit(Channel client, LoginRequest request, String signature) {
        Replies.send(client, out -> {
            LoginMessages.saslFinal(out, signature);
            LoginMessages.authenticationOk(out);
        });
        Accounts current = logins.accounts();
        if (!current.agreesWith(accounts, request.user())) {
            throw Admission.withdrawn();
        }
        if (request.database().equals(Console.DATABASE) && sessions.isAdmin(request.user())) {
            Console.open(client, logins.operations(), Caller.user(request.user(), ClientAddress.text(client)), this);
        } else {
            sessions.open(client, current.admit(request, ClientAddress.text(client)), this);
        }
        Audit.record("login", request.user(), ClientAddress.text(client), request.database(), "done");
        logins.count(Outcome.OK);
    }

    private static String rest(WireReader in) {
        return WireReader.text(ByteBuffer.wrap(in.readBytes(in.remaining())));
    }

    private void timeOut(Channel client) {
        refuse(
                client,
                Outcome.TIMEOUT,
                new SqlException(SqlState.QUERY_CANCELED, "canceling authentication due to timeout"));
        // In the middle of a TLS handshake the error can never be sent.
        client.close();
    }

    private void refuse(Channel client, SqlException error) {
        refuse(client, error.state() == SqlState.INVALID_PASSWORD ? Outcome.BAD_PASSWORD : Outcome.REFUSED, error);
    }

    private void refuse(Channel client, Outcome outcome, SqlException error) {
        if (step instanceof Step.Over) {
            return;
        }
        step = new Step.Over();
        logins.count(outcome);
        Audit.record(
                "login",
                asked == null ? "" : asked.user(),
                ClientAddress.text(client),
                asked == null ? "" : asked.database(),
                error.getMessage());
        Replies.fatal(client, error);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        if (failure.getCause() instanceof SqlException violation) {
            refuse(context.channel(), Outcome.REFUSED, violation);
            return;
        }
        if (failure instanceof IOException || failure.getCause() instanceof IOException) {
            // Only the kind: a TLS error can quote the client's bytes.
            LOG.debug("Lost {} during login: {}", ClientAddress.text(context.channel()), failure.getClass());
        } else {
            LOG.error("The login from {} failed", ClientAddress.text(context.channel()), failure);
        }
        context.close();
    }
}
