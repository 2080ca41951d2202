package io.lakegate.gateway.tenant;

import io.lakegate.config.Folders;
import io.lakegate.gateway.pool.WorkerProcess;
import io.lakegate.gateway.secret.PrivateFiles;
import io.lakegate.protocol.link.JobCall;
import io.lakegate.protocol.link.JobRequest;
import io.lakegate.protocol.link.LinkKey;
import java.io.IOException;
import java.io.InputStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How commands reach the workers of a running gateway. They show a key from the data folder. A socket's path must be short,
 * so it lies elsewhere, and a file in the data folder names it.
 */
final class CommandSocket implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CommandSocket.class);
    private static final String POINTER = "gateway.address";
    private static final String KEY = "gateway.key";

    private final LinkKey key = LinkKey.random();
    private final ServerSocketChannel listener;
    private final Path socket;
    private final Path pointer;
    private final BiFunction<JobRequest, Consumer<String>, List<String>> jobs;

    CommandSocket(Path dataFolder, BiFunction<JobRequest, Consumer<String>, List<String>> jobs) throws IOException {
        this.jobs = jobs;
        socket = WorkerProcess.newSocketFolder().resolve("commands.socket");
        pointer = dataFolder.resolve(POINTER);
        listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
        Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-------"));
        PrivateFiles.write(dataFolder.resolve(KEY), key.reveal());
        PrivateFiles.write(pointer, socket.toString());
        Thread.startVirtualThread(this::accept);
    }

    static SocketChannel connect(Path dataFolder) throws IOException {
        SocketChannel channel =
                SocketChannel.open(UnixDomainSocketAddress.of(Files.readString(dataFolder.resolve(POINTER))));
        try (InputStream key = Files.newInputStream(dataFolder.resolve(KEY))) {
            LinkKey.read(key).showTo(channel);
            return channel;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    private void accept() {
        try {
            while (true) {
                SocketChannel channel = listener.accept();
                Thread.startVirtualThread(() -> serve(channel));
            }
        } catch (IOException e) {
            LOG.debug("no more commands are accepted: {}", e.toString());
        }
    }

    private void serve(SocketChannel channel) {
        try (channel) {
            if (!key.isShownBy(channel)) {
                return;
            }
            JobCall call = JobCall.receive(channel);
            call.answer(() -> jobs.apply(call.request(), call::progress), Thread.currentThread()::interrupt);
        } catch (IOException e) {
            LOG.debug("a command's connection broke: {}", e.toString());
        }
    }

    @Override
    public void close() {
        try {
            listener.close();
            Files.deleteIfExists(pointer);
            Files.deleteIfExists(pointer.resolveSibling(KEY));
            Folders.delete(socket.resolveSibling(""));
        } catch (IOException e) {
            LOG.warn("cannot remove {}: {}", socket, e.toString());
        }
    }
}
