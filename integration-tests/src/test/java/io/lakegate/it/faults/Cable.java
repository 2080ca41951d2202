package io.lakegate.it.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/** Carries loopback connections to a server that the test started, and fails on demand. */
final class Cable implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 128, InetAddress.getLoopbackAddress());
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean losesAnswer = new AtomicBoolean();
    private final int target;
    private volatile boolean cut;

    Cable(int target) throws IOException {
        this.target = target;
        Thread.startVirtualThread(this::accept);
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Ends every connection, and each new one until {@link #mend}. */
    void cut() {
        cut = true;
        sockets.forEach(this::drop);
    }

    void mend() {
        cut = false;
    }

    /** PostgreSQL gets the next COMMIT of a snapshot with data files, and the connection ends in place of its answer. */
    void loseTheAnswerToACommit() {
        losesAnswer.set(true);
    }

    boolean hasLostTheAnswer() {
        return !losesAnswer.get();
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                Thread.startVirtualThread(() -> connect(client));
            }
        } catch (IOException closed) {
            cut();
        }
    }

    private void connect(Socket client) {
        sockets.add(client);
        try (Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
            AtomicBoolean addsFiles = new AtomicBoolean();
            AtomicBoolean doomed = new AtomicBoolean();
            Thread.startVirtualThread(() -> carry(server, client, _ -> !doomed.get()));
            carry(client, server, sent -> {
                if (sent.contains("COMMIT\0")) {
                    doomed.set(addsFiles.getAndSet(false) && losesAnswer.getAndSet(false));
                } else if (sent.contains("ROLLBACK")) {
                    addsFiles.set(false);
                } else if (sent.contains("inserted_into_table:")) {
                    addsFiles.set(true);
                }
                return true;
            });
        } catch (IOException refused) {
            drop(client);
        }
    }

    private void carry(Socket from, Socket to, Predicate<String> passes) {
        byte[] bytes = new byte[1 << 16];
        try {
            to.setTcpNoDelay(true);
            int count;
            while (!cut
                    && (count = from.getInputStream().read(bytes)) >= 0
                    && passes.test(new String(bytes, 0, count, ISO_8859_1))) {
                to.getOutputStream().write(bytes, 0, count);
            }
        } catch (IOException ended) {
            // One side has gone, and the other follows.
        }
        drop(from);
        drop(to);
    }

    private void drop(Socket socket) {
        sockets.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
