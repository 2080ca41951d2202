package io.lakegate.gateway.cancel;

import io.lakegate.config.Catalog;
import io.lakegate.gateway.migration.PostgresCatalog;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * LISTEN and NOTIFY in one catalog database. One gateway says "cancel DIGEST", and the one with that session answers
 * "done DIGEST". The connection is open only while this gateway has sessions there, or requests to pass on.
 */
final class CancelChannel {
    private static final Logger LOG = LoggerFactory.getLogger(CancelChannel.class);

    /** It ends with the version of the messages. */
    private static final String NAME = "lakegate_cancel_1";

    private static final Pattern MESSAGE = Pattern.compile("(cancel|done) (\\p{XDigit}{16})");

    /** The driver cannot send while it listens, so a request waits up to this long. */
    private static final int LISTEN_MILLIS = 100;

    /** How often it asks whether the connection is still needed, and still works. */
    private static final Duration ROUND = Duration.ofSeconds(10);

    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    private record Request(long digest, CompletableFuture<Boolean> answered) {}

    private final Map<Long, Runnable> sessions = new ConcurrentHashMap<>();
    private final Set<Request> unsent = ConcurrentHashMap.newKeySet();
    private final Set<Request> waiting = ConcurrentHashMap.newKeySet();
    private volatile Catalog.Postgres server;
    private boolean running;

    CancelChannel(Catalog.Postgres server) {
        this.server = server;
    }

    /** A reload may have changed the password. */
    void use(Catalog.Postgres current) {
        server = current;
    }

    void offer(long digest, Runnable cancel, CompletableFuture<?> gone) {
        sessions.put(digest, cancel);
        var _ = gone.thenRun(() -> sessions.remove(digest));
        start();
    }

    /** A request whose client has stopped waiting is not sent, since it could stop a later statement. */
    void ask(long digest, CompletableFuture<Boolean> answered) {
        Request request = new Request(digest, answered);
        waiting.add(request);
        unsent.add(request);
        var _ = answered.thenRun(() -> {
            unsent.remove(request);
            waiting.remove(request);
        });
        start();
    }

    private synchronized void start() {
        if (!running) {
            running = true;
            Thread.ofVirtual().name("cancel-channel").start(this::run);
        }
    }

    private synchronized boolean goesOn() {
        running = !sessions.isEmpty() || !waiting.isEmpty();
        return running;
    }

    private void run() {
        boolean warned = false;
        do {
            try (PostgresCatalog catalog = PostgresCatalog.connect(server)) {
                Connection connection = catalog.connection();
                connection.setAutoCommit(true);
                do {
                    round(connection);
                    warned = false;
                } while (!sessions.isEmpty() || !waiting.isEmpty());
            } catch (SQLException | RuntimeException e) {
                if (!warned) {
                    LOG.warn(
                            "Cancel requests cannot pass between gateways until {} answers: {}",
                            server.describe(),
                            e.getMessage());
                }
                warned = true;
                LockSupport.parkNanos(RETRY_PAUSE.toNanos());
            }
        } while (goesOn());
    }

    private void round(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("LISTEN " + NAME);
        }
        long began = System.nanoTime();
        while (System.nanoTime() - began < ROUND.toNanos()) {
            List<String> messages = new ArrayList<>();
            for (PGNotification heard : connection.unwrap(PGConnection.class).getNotifications(LISTEN_MILLIS)) {
                hear(heard.getParameter(), messages);
            }
            for (Request request : List.copyOf(unsent)) {
                if (unsent.remove(request)) {
                    messages.add("cancel " + HexFormat.of().toHexDigits(request.digest()));
                }
            }
            send(connection, messages);
        }
    }

    private void hear(String text, List<String> answers) {
        Matcher message = MESSAGE.matcher(text);
        if (!message.matches()) {
            return;
        }
        long digest = HexFormat.fromHexDigitsToLong(message.group(2));
        Runnable cancel = sessions.get(digest);
        if (message.group(1).equals("done")) {
            waiting.stream()
                    .filter(request -> request.digest() == digest)
                    .forEach(request -> request.answered().complete(true));
        } else if (cancel != null) {
            cancel.run();
            answers.add("done " + message.group(2));
        }
    }

    private static void send(Connection connection, List<String> messages) throws SQLException {
        if (messages.isEmpty()) {
            return;
        }
        try (PreparedStatement notify = connection.prepareStatement(
                "SELECT pg_catalog.pg_notify('" + NAME + "', message) FROM pg_catalog.unnest(?) AS message")) {
            notify.setArray(1, connection.createArrayOf("text", messages.toArray()));
            notify.execute();
        }
    }
}
