package io.lakegate.gateway.login;

import io.lakegate.gateway.cancel.CancelKey;
import io.lakegate.gateway.console.Console;
import io.lakegate.gateway.login.LoginThrottle.Verdict;
import io.lakegate.gateway.login.Logins.Outcome;
import io.lakegate.gateway.net.ClientAddress;
import io.lakegate.gateway.net.Replies;
import io.lakegate.gateway.operate.Caller;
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
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection, from its first message until it becomes a session or is refused. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty reports a failed write or close to the channel's handlers.
final class Login extends SimpleChannelInboundHandler<Object> {
    private static final Logger LOG = LoggerFactory.getLogger(Login.class);

    /** PostgreSQL's own limit on a SASL message. */
    private static final int MAX_RESPONSE_LENGTH = 1024;

    /** PostgreSQL's own limit on a clear password. */
    private static final int MAX_TOKEN_LENGTH = 65_535;

    /** What is expected of the client next. */
    private sealed interface Step {
        record Startup() implements Step {}

        record Mechanism(LoginRequest request, Claimant claimant, ScramExchange exchange) implements Step {}

        record FirstMessage(LoginRequest request, Claimant claimant, ScramExchange exchange) implements Step {}

        record Proof(LoginRequest request, Claimant claimant, ScramExchange exchange) implements Step {}

        record Token(LoginRequest request, Tokens tokens) implements Step {}

        /** Nothing: its token is being checked, or its proof waits behind earlier failures. */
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
                case Step.Mechanism(var request, var claimant, var exchange) ->
                    mechanism(client, request, claimant, exchange, ((Frame) message).body());
                case Step.FirstMessage(var request, var claimant, var exchange) ->
                    challenge(client, request, claimant, exchange, rest(((Frame) message).body()));
                case Step.Proof(var request, var claimant, var exchange) ->
                    conclude(client, request, claimant, exchange, rest(((Frame) message).body()));
                case Step.Token(var request, var tokens) -> check(client, request, tokens, ((Frame) message).body());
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
            case StartupMessage.Startup startup -> askForProof(client, startup);
        }
    }

    private static void checkFirstRequest(boolean answered, String kind) {
        if (answered) {
            throw new SqlException(SqlState.PROTOCOL_VIOLATION, "received a second " + kind + " request");
        }
    }

    private void askForProof(Channel client, StartupMessage.Startup startup) {
        LoginRequest request = LoginRequest.of(startup.parameters());
        asked = request;
        sessions.checkAccepting();
        Claimant claimant = accounts.claimant(request);
        ServerTls inUse = tlsAnswered ? tls : null;
        if (inUse == null && (claimant instanceof Claimant.WithToken || (tls != null && tls.required()))) {
            String who = claimant instanceof Claimant.WithToken ? "single sign-on" : "this server";
            throw new SqlException(SqlState.INVALID_AUTHORIZATION_SPECIFICATION, who + " requires TLS (SSL)")
                    .withHint("Connect with sslmode=require.");
        }
        step = switch (claimant) {
            case Claimant.WithToken(Tokens tokens) -> new Step.Token(request, tokens);
            case Claimant.WithPassword user ->
                new Step.Mechanism(
                        request,
                        user,
                        new ScramExchange(
                                user.verifiers(), inUse == null ? null : inUse.certificateHash(), logins.newNonce()));
        };
        Replies.send(client, out -> {
            if (startup.minorVersion() > 0 || !startup.extensions().isEmpty()) {
                LoginMessages.negotiateProtocolVersion(out, startup.extensions());
            }
            if (step instanceof Step.Mechanism scram) {
                LoginMessages.offerSasl(out, scram.exchange().mechanisms());
            } else {
                LoginMessages.askForPassword(out);
            }
        });
        client.pipeline().replace(StartupDecoder.class, null, new FrameDecoder(this::checkResponse));
    }

    private void checkResponse(char kind, int length) {
        String expected = step instanceof Step.Token ? "password" : "SASL";
        int limit = step instanceof Step.Token ? MAX_TOKEN_LENGTH : MAX_RESPONSE_LENGTH;
        if (kind != LoginMessages.RESPONSE_KIND) {
            throw new SqlException(
                    SqlState.PROTOCOL_VIOLATION,
                    "expected %s response, got message type %d".formatted(expected, (int) kind));
        }
        if (length > limit) {
            throw new SqlException(
                    SqlState.PROTOCOL_VIOLATION,
                    "invalid message length %d: a %s response has at most %d".formatted(length, expected, limit));
        }
    }

    private void mechanism(
            Channel client, LoginRequest request, Claimant claimant, ScramExchange exchange, WireReader in) {
        exchange.select(in.readCString());
        int length = in.readInt();
        byte[] initial = in.readBytes(length == -1 ? 0 : length);
        in.expectEnd();
        if (length == -1) {
            step = new Step.FirstMessage(request, claimant, exchange);
            Replies.send(client, out -> LoginMessages.saslContinue(out, ""));
        } else {
            challenge(client, request, claimant, exchange, WireReader.text(ByteBuffer.wrap(initial)));
        }
    }

    private void challenge(
            Channel client, LoginRequest request, Claimant claimant, ScramExchange exchange, String clientFirst) {
        String challenge = exchange.challenge(clientFirst);
        step = new Step.Proof(request, claimant, exchange);
        Replies.send(client, out -> LoginMessages.saslContinue(out, challenge));
    }

    private void conclude(
            Channel client, LoginRequest request, Claimant claimant, ScramExchange exchange, String clientFinal) {
        String tenant = claimant instanceof Claimant.OfSql own ? own.row().tenant() : "";
        judge(client, request, tenant, () -> exchange.conclude(clientFinal), signature -> {
            Replies.send(client, out -> {
                LoginMessages.saslFinal(out, signature);
                LoginMessages.authenticationOk(out);
            });
            Accounts current = logins.accounts();
            Claimant proved = current.confirm(request, claimant, exchange.proved());
            if (Accounts.opensConsole(proved, request)) {
                Console.open(
                        client, logins.operations(), Caller.user(request.user(), ClientAddress.text(client)), this);
            } else {
                sessions.open(client, current.admit(request, proved, ClientAddress.text(client)), this);
            }
        });
    }

    /** The check may have to fetch keys, so it has a thread of its own. */
    private void check(Channel client, LoginRequest request, Tokens tokens, WireReader in) {
        String token = in.readCString();
        in.expectEnd();
        step = new Step.Turn();
        CompletableFuture.supplyAsync(() -> tokens.groupsOf(request.user(), token), Thread::startVirtualThread)
                .whenCompleteAsync(
                        (groups, failure) -> goOn(client, () -> {
                            if (failure != null) {
                                throw failure.getCause() instanceof SqlException reason
                                        ? reason
                                        : accounts.wrongPassword(request);
                            }
                            judge(client, request, "", () -> groups.map(_ -> ""), _ -> {
                                Replies.send(client, LoginMessages::authenticationOk);
                                sessions.open(
                                        client,
                                        logins.accounts()
                                                .admit(
                                                        request,
                                                        tokens.oidc(),
                                                        groups.orElseThrow(),
                                                        ClientAddress.text(client)),
                                        this);
                            });
                        }),
                        client.eventLoop());
    }

    private void judge(
            Channel client,
            LoginRequest request,
            String tenant,
            Supplier<Optional<String>> proof,
            Consumer<String> admit) {
        switch (logins.throttle().judge(ClientAddress.of(client), tenant, request.user(), proof)) {
            case Verdict.Right(String signature) -> {
                admit.accept(signature);
                Audit.record("login", request.user(), ClientAddress.text(client), request.database(), "done");
                logins.count(Outcome.OK);
            }
            case Verdict.Wrong _ -> throw accounts.wrongPassword(request);
            case Verdict.NotYet(long nanos) -> {
                step = new Step.Turn();
                client.eventLoop()
                        .schedule(
                                () -> goOn(client, () -> judge(client, request, tenant, proof, admit)),
                                nanos,
                                TimeUnit.NANOSECONDS);
            }
        }
    }

    private void goOn(Channel client, Runnable next) {
        try {
            if (step instanceof Step.Turn && client.isActive()) {
                next.run();
            }
        } catch (SqlException e) {
            refuse(client, e);
        }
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
