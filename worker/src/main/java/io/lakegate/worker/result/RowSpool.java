package io.lakegate.worker.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.link.FrameReader;
import io.lakegate.worker.lake.SpoolDirectory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encoded rows that wait for the client: in memory while they are few, else in a file that has no name. */
public final class RowSpool implements RowSource {
    private final SpoolFile file;
    private final WireBuffer pending = new WireBuffer();
    private @Nullable FrameReader reader;

    private RowSpool(SpoolDirectory directory) {
        file = new SpoolFile(directory, "an open portal");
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

    /** Takes all the rows that the source has left. */
    public static RowSpool of(SpoolDirectory directory, RowSource source) {
        RowSpool spool = new RowSpool(directory);
        try {
            source.write(spool.pending, Long.MAX_VALUE, () -> {
                if (spool.pending.size() >= ClientLink.ENVELOPE_SIZE) {
                    spool.spill();
                }
            });
            return spool;
        } catch (RuntimeException | Error e) {
            spool.close();
            throw e;
        }
    }

    private void spill() {
        file.append(pending);
        pending.resize(0);
    }

    @Override
    public long write(WireBuffer out, long limit, Runnable drain) {
        try {
            if (reader == null) {
                reader = new FrameReader(fromTheStart());
            }
            long count = 0;
            while (count < limit && reader.next() instanceof FrameReader.Frame(char kind, ByteBuffer body)) {
                int message = out.beginMessage(kind);
                out.putBytes(body.array(), body.arrayOffset(), body.remaining());
                out.endMessage(message);
                drain.run();
                count++;
            }
            return count;
        } catch (IOException e) {
            throw file.failure(e);
        }
    }

    private ReadableByteChannel fromTheStart() throws IOException {
        FileChannel spilled = file.channel();
        if (spilled == null) {
            return Channels.newChannel(new ByteArrayInputStream(pending.array(), 0, pending.size()));
        }
        spill();
        return spilled.position(0);
    }

    @Override
    public void close() {
        file.close();
    }
}
