package io.lakegate.it.harness;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Makes a server on loopback seem distant: it adds a delay to each round trip, and does not limit the bandwidth. */
public final class DelayingRelay implements AutoCloseable {
    /** No bytes mean the end of the stream. */
    private record Piece(byte[] bytes, long due) {}

    private final ServerSocket listener = new ServerSocket(0, 128, InetAddress.getLoopbackAddress());
    private final int target;
    private final Duration roundTrip;

    private final AtomicLong connections = new AtomicLong();
    private final AtomicLong trips = new AtomicLong();

    public DelayingRelay(int target, Duration roundTrip) throws IOException {
        this.target = target;
        this.roundTrip = roundTrip;
        untilClosed(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                connections.incrementAndGet();
                untilClosed(() -> serve(client));
            }
        });
    }

    public int port() {
        return listener.getLocalPort();
    }

    public long connections() {
        return connections.get();
    }

    /** How often a client has spoken first, or after an answer. With HTTP, that is the number of requests. */
    public long trips() {
        return trips.get();
    }

    private void serve(Socket client) throws IOException {
        try (client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), target)) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            BlockingQueue<Piece> pieces = new LinkedBlockingQueue<>();
            var isAnswered = new AtomicBoolean(true);
            untilClosed(() -> receive(client, pieces, isAnswered));
            untilClosed(() -> deliver(pieces, server));
            byte[] buffer = new byte[1 << 16];
            InputStream in = server.getInputStream();
            for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
                isAnswered.set(true);
                client.getOutputStream().write(buffer, 0, count);
            }
        }
    }

    private void receive(Socket client, BlockingQueue<Piece> pieces, AtomicBoolean isAnswered) throws IOException {
        byte[] buffer = new byte[1 << 16];
        try {
            InputStream in = client.getInputStream();
            for (int count = in.read(buffer); count > 0; count = in.read(buffer)) {
                trips.addAndGet(isAnswered.getAndSet(false) ? 1 : 0);
                pieces.add(new Piece(Arrays.copyOf(buffer, count), System.nanoTime() + roundTrip.toNanos()));
            }
        } finally {
            pieces.add(new Piece(new byte[0], 0));
        }
    }

    private static void deliver(BlockingQueue<Piece> pieces, Socket server) throws IOException, InterruptedException {
        for (Piece piece = pieces.take(); piece.bytes().length > 0; piece = pieces.take()) {
            while (System.nanoTime() < piece.due()) {
                LockSupport.parkNanos(piece.due() - System.nanoTime());
            }
            server.getOutputStream().write(piece.bytes());
        }
        server.shutdownOutput();
    }

    private interface Carrying {
        void run() throws IOException, InterruptedException;
    }

    private static void untilClosed(Carrying work) {
        Thread.ofPlatform().daemon().start(() -> {
            try {
                work.run();
            } catch (IOException | InterruptedException closed) {
                // One side has gone, and the other follows.
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
