package io.lakegate.it.harness;

import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Backend.Signal;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.security.MessageDigest;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import javax.net.ssl.SSLSocket;

/**
 * A client that sends exactly the {@link Frontend} messages it is given. {@link Endpoint#wire} gives one that is
 * logged in. To see what PostgreSQL does, send both servers the same and compare {@link Reply#transcript}s.
 */
public final class WireClient implements AutoCloseable {
    private static final int READ_TIMEOUT_MILLIS = 1000 * Integer.getInteger("lakegate.test.read-seconds", 120);
    private static final int AUTHENTICATED = 0;
    private static final int CLEARTEXT = 3;
    private static final int SASL = 10;
    private static final int SASL_CONTINUE = 11;
    private static final int SASL_FINAL = 12;

    private final Endpoint endpoint;
    private final Map<String, String> parameters = new LinkedHashMap<>();
    private Socket socket;
    private DataInputStream in;
    private Backend.BackendKeyData key;

    private WireClient(Endpoint endpoint, Socket socket) throws IOException {
        this.endpoint = endpoint;
        use(socket);
    }

    /** Connects, and sends nothing yet. */
    public static WireClient open(Endpoint endpoint) {
        return Unchecked.get(() -> new WireClient(endpoint, new Socket(endpoint.host(), endpoint.port())));
    }

    /** The same, from another loopback address. */
    public static WireClient openFrom(String address, Endpoint endpoint) {
        return Unchecked.get(() -> new WireClient(
                endpoint, new Socket(endpoint.host(), endpoint.port(), InetAddress.ofLiteral(address), 0)));
    }

    /** Asks for TLS, which the server must grant. A later {@link #login} binds to the channel. */
    public WireClient startTls() {
        int answer = send(Frontend.sslRequest()).readByte();
        if (answer != 'S') {
            throw new AssertionError("the server answered the SSLRequest with " + (char) answer);
        }
        Unchecked.run(() -> {
            var secure =
                    (SSLSocket) TrustAnyServer.sockets().createSocket(socket, endpoint.host(), endpoint.port(), true);
            secure.startHandshake();
            use(secure);
        });
        return this;
    }

    public X509Certificate serverCertificate() {
        return (X509Certificate)
                Unchecked.get(() -> ((SSLSocket) socket).getSession().getPeerCertificates()[0]);
    }

    public Reply login() {
        return login(Map.of());
    }

    /** Starts up as the endpoint's user, with these further parameters. A refusal is in the reply. */
    public Reply login(Map<String, String> further) {
        var startup = new LinkedHashMap<>(Map.of("user", endpoint.user(), "database", endpoint.database()));
        if (!endpoint.schema().isEmpty()) {
            startup.put("search_path", endpoint.schema());
        }
        startup.putAll(further);
        return send(Frontend.startup(Frontend.PROTOCOL_3_0, startup)).authenticate();
    }

    /** Finishes a login whose startup message has been sent. */
    public Reply authenticate() {
        if (socket instanceof SSLSocket) {
            byte[] hash = Unchecked.get(() -> MessageDigest.getInstance("SHA-256")
                    .digest(serverCertificate().getEncoded()));
            return authenticate(new ScramExchange(endpoint.password(), "p=tls-server-end-point,,", hash));
        }
        return authenticate(new ScramExchange(endpoint.password(), "n,,", new byte[0]));
    }

    public Reply authenticate(ScramExchange scram) {
        return readUntil(message -> {
            if (message instanceof Backend.Authentication(int code, String data)) {
                switch (code) {
                    case AUTHENTICATED -> {}
                    case CLEARTEXT ->
                        send(Frontend.body().string(endpoint.password()).as('p'));
                    case SASL -> send(Frontend.saslInitialResponse(scram.mechanism(), scram.first()));
                    case SASL_CONTINUE -> send(Frontend.saslResponse(Unchecked.get(() -> scram.answer(data))));
                    case SASL_FINAL -> scram.verify(data);
                    default -> throw new AssertionError("this client lacks authentication method " + code);
                }
            }
            return message instanceof Backend.ReadyForQuery;
        });
    }

    /** Sends these in one write. */
    public WireClient send(byte[]... messages) {
        var bytes = new ByteArrayOutputStream();
        for (byte[] message : messages) {
            bytes.writeBytes(message);
        }
        Unchecked.run(() -> bytes.writeTo(socket.getOutputStream()));
        return this;
    }

    /** Runs a simple query. */
    public Reply query(String sql) {
        return exchange(Frontend.query(sql));
    }

    /** Sends a simple query, and returns once the other session sees it wait for a lock. Read its answer later. */
    public void startWaiting(String sql, WireClient watcher) {
        send(Frontend.query(sql));
        String waits = "SELECT cardinality(pg_blocking_pids(%d)) > 0".formatted(key.processId());
        await("a wait in " + sql)
                .atMost(Duration.ofSeconds(20))
                .pollDelay(Duration.ZERO)
                .pollInSameThread()
                .until(() -> watcher.query(waits).value().equals("t"));
    }

    /** Runs a statement by Parse, Bind, Describe, Execute and Sync, with text parameters. */
    public Reply extended(String sql, String... values) {
        return exchange(
                Frontend.parse("", sql),
                Frontend.bind("", "", values),
                Frontend.describePortal(""),
                Frontend.execute(""),
                Frontend.sync());
    }

    /** Runs a COPY FROM STDIN with a CopyData for each piece. If the server refuses it, no data is sent. */
    public Reply copyIn(String sql, byte[]... pieces) {
        var messages = new ArrayList<>(send(Frontend.query(sql))
                .readUntil(next -> next instanceof Backend.CopyInResponse || next instanceof Backend.ReadyForQuery)
                .messages());
        if (messages.getLast() instanceof Backend.CopyInResponse) {
            for (byte[] piece : pieces) {
                send(Frontend.copyData(piece));
            }
            messages.addAll(exchange(Frontend.copyDone()).messages());
        }
        return new Reply(messages);
    }

    /** Sends these, and reads up to the first ReadyForQuery. */
    public Reply exchange(byte[]... messages) {
        return send(messages).readUntilReady();
    }

    public Reply readUntilReady() {
        return readUntil(Backend.ReadyForQuery.class::isInstance);
    }

    /** Reads up to and including the first message that matches, or to the end of the connection. */
    public Reply readUntil(Predicate<Backend> last) {
        List<Backend> messages = new ArrayList<>();
        do {
            messages.add(read());
        } while (messages.getLast() != Signal.DISCONNECTED && !last.test(messages.getLast()));
        return new Reply(messages);
    }

    public Reply readUntilClosed() {
        return readUntil(_ -> false);
    }

    /** The next message, or {@link Signal#DISCONNECTED}. */
    public Backend read() {
        Backend message = Unchecked.get(this::decodeNext);
        if (message instanceof Backend.ParameterStatus(String name, String value)) {
            parameters.put(name, value);
        } else if (message instanceof Backend.BackendKeyData data) {
            key = data;
        }
        return message;
    }

    /** One bare byte, such as the answer to an SSLRequest, or -1 at the end of the connection. */
    public int readByte() {
        return Unchecked.get(in::read);
    }

    /** The bytes from the server, for a reader that does its own framing. */
    public InputStream input() {
        return in;
    }

    /** The latest value of each ParameterStatus. */
    public Map<String, String> parameters() {
        return parameters;
    }

    public Backend.BackendKeyData key() {
        return key;
    }

    /** Sends a CancelRequest for this session on another connection, and waits for the server to close that. */
    public void cancel() {
        try (WireClient other = open(endpoint)) {
            other.send(Frontend.cancelRequest(key.processId(), key.secret())).readUntilClosed();
        }
    }

    /** Closes the socket without a Terminate, as a client that dies does. */
    @Override
    public void close() {
        Unchecked.run(socket::close);
    }

    private Backend decodeNext() throws IOException {
        try {
            char type = (char) in.readUnsignedByte();
            byte[] body = new byte[in.readInt() - 4];
            in.readFully(body);
            return Backend.decode(type, body);
        } catch (EOFException | SocketException closed) {
            return Signal.DISCONNECTED;
        }
    }

    private void use(Socket connected) throws IOException {
        socket = connected;
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(READ_TIMEOUT_MILLIS);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }
}
