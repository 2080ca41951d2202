package io.lakegate.worker.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.link.FrameReader;
import io.lakegate.worker.lake.DiskErrors;
import io.lakegate.worker.lake.SpoolDirectory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encoded rows that wait for the client: in memory while they are few, else in a file that has no name. */
public final class RowSpool implements RowSource {
    private final SpoolDirectory directory;
    private final SpoolDirectory.Claim space;
    private final WireBuffer pending = new WireBuffer();
    private @Nullable FileChannel file;
    private @Nullable FrameReader reader;

    public RowSpool(SpoolDirectory directory) {
        space = directory.claim();
        this.directory = directory;
    }

    /** Rows whose columns are all text, which is the same in both formats. */
    public static RowSpool ofTexts(SpoolDirectory directory, List<List<String>> rows) {
        RowSpool spool = new RowSpool(directory);
        WireBuffer out = spool.pending;
        for (List<String> row : rows) {
            int message = out.beginMessage('D');
            out.putShort(row.size());
            for (String value : row) {
                byte[] bytes = value.getBytes(UTF_8);
                out.putInt(bytes.length).putBytes(bytes);
            }
            out.endMessage(message);
        }
        return spool;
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
            file = directory.open("rows");
        }
        space.add(pending.size());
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
        try (space) {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private static SqlException failure(IOException cause) {
        return DiskErrors.of("could not keep the rows of an open portal", cause);
    }
}
