package io.lakegate.protocol.link;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.function.Supplier;

/** The serving end of a job's connection. */
public final class JobCall {
    private final SocketChannel channel;
    private final JobRequest request;

    private JobCall(SocketChannel channel, JobRequest request) {
        this.channel = channel;
        this.request = request;
    }

    public static JobCall receive(SocketChannel channel) throws IOException {
        FrameReader.Frame frame = new FrameReader(channel).next();
        if (frame == null) {
            throw new IOException("the caller left before it named a job");
        }
        return new JobCall(channel, JobRequest.read(new WireReader(frame.body())));
    }

    public JobRequest request() {
        return request;
    }

    /** Runs the work and sends its result, or its SqlException. {@code cancel} runs when the connection closes. */
    public void answer(Supplier<List<String>> work, Runnable cancel) {
        Thread.startVirtualThread(() -> {
            awaitClose();
            cancel.run();
        });
        try {
            send(new JobReply.Finished(work.get()));
        } catch (SqlException e) {
            send(new JobReply.Failed(e));
        }
    }

    public void progress(String line) {
        send(new JobReply.Progress(line));
    }

    private void awaitClose() {
        try {
            channel.read(ByteBuffer.allocate(1));
        } catch (IOException _) {
            // A broken connection means what a closed one does.
        }
    }

    private synchronized void send(JobReply reply) {
        WireBuffer out = new WireBuffer();
        reply.write(out);
        try {
            channel.write(out.view());
        } catch (IOException _) {
            // The caller has left, which cancels the job.
        }
    }
}
