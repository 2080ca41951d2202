package io.lakegate.protocol.link;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.function.Consumer;

/**
 * Asks for one named job, on a connection of its own: to a worker, or from a command to a gateway. {@link JobReply}s
 * come back, and closing the connection cancels the job.
 */
public record JobRequest(String tenant, String name, List<String> arguments) {
    /** The name of a worker's socket for jobs, which lies beside its control socket. */
    public static final String WORKER_SOCKET = "jobs.socket";

    /** Sends the request, and waits for the job's result. A job that fails throws its SqlException. */
    public List<String> send(SocketChannel channel, Consumer<String> progress) throws IOException {
        WireBuffer out = new WireBuffer();
        int start = out.beginMessage('J');
        JobReply.writeTexts(out.putCString(tenant).putCString(name), arguments);
        out.endMessage(start);
        channel.write(out.view());
        FrameReader frames = new FrameReader(channel);
        for (FrameReader.Frame frame = frames.next(); frame != null; frame = frames.next()) {
            switch (JobReply.read(frame.kind(), new WireReader(frame.body()))) {
                case JobReply.Progress step -> progress.accept(step.line());
                case JobReply.Failed failed -> throw failed.failure();
                case JobReply.Finished finished -> {
                    return finished.result();
                }
            }
        }
        throw new IOException("the process that ran it has ended");
    }

    static JobRequest read(WireReader in) {
        return new JobRequest(in.readCString(), in.readCString(), JobReply.readTexts(in));
    }
}
