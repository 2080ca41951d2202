package io.lakegate.worker.execution;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.link.FrameReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** Encoded rows that wait for the client: in memory while they are few, else in a file that has no name. */
public final class RowSpool implements RowSource {
    private final Path directory;
    private final WireBuffer pending = new WireBuffer();
    private @Nullable FileChannel file;
    private @Nullable FrameReader reader;

    public RowSpool(Path directory) {
        this.directory = directory;
    }

    /** Where whole row messages go, all before the first is sent. */
    public WireBuffer out() {
        return pending;
    }

    public void spillIfFull() {
        if (pending.size() >= ClientLink.ENVELOPE_SIZE) {
            try {
                spill();
            } catch (IOException e) {
                throw failure(e);
            }
        }
    }

    private FileChannel spill() throws IOException {
        if (file == null) {
            file = FileChannel.open(
                    Files.createTempFile(directory, "rows", ".spool"),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        }
        ByteBuffer bytes = pending.view();
        while (bytes.hasRemaining()) {
            file.write(bytes);
        }
        pending.resize(0);
        return file;
    }

    @Override
    public long send(ClientLink client, long limit) {
        try {
            if (reader == null) {
                reader = new FrameReader(
                        file == null
                                ? Channels.newChannel(new ByteArrayInputStream(pending.array(), 0, pending.size()))
                                : spill().position(0));
            }
            long count = 0;
            while (count < limit && reader.next() instanceof FrameReader.Frame(char kind, ByteBuffer body)) {
                int message = client.out().beginMessage(kind);
                client.out().putBytes(body.array(), body.arrayOffset(), body.remaining());
                client.out().endMessage(message);
                client.flushIfFull();
                count++;
            }
            return count;
        } catch (IOException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static SqlException failure(IOException cause) {
        return new SqlException(
                SqlState.IO_ERROR, "could not keep the rows of an open portal: " + cause.getMessage(), cause);
    }
}
