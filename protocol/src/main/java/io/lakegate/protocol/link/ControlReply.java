package io.lakegate.protocol.link;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import java.util.List;
import java.util.stream.Stream;

/** A worker's answer to a {@link ControlRequest}. Status and Question may come at any time, between the others. */
public sealed interface ControlReply {
    /** It worked. To ReadVersion, it says that the file holds no lake. */
    record Done() implements ControlReply {}

    record Version(String text) implements ControlReply {}

    record Failed(String reason) implements ControlReply {}

    record Status(WorkerStatus status) implements ControlReply {}

    /** Asked for the session with this process ID. The arguments may hold a password, so they do not print. */
    record Question(int id, int pid, Topic topic, List<String> arguments) implements ControlReply {
        @Override
        public String toString() {
            return topic + " of session " + pid;
        }
    }

    default void write(WireBuffer out) {
        switch (this) {
            case Done _ -> out.endMessage(out.beginMessage('d'));
            case Version version -> write(out, 'v', version.text());
            case Status status -> {
                int frame = out.beginMessage('s');
                status.status().write(out);
                out.endMessage(frame);
            }
            case Question question -> {
                int frame = out.beginMessage('q');
                out.putInt(question.id())
                        .putInt(question.pid())
                        .putCString(question.topic().name());
                out.putInt(question.arguments().size());
                question.arguments().forEach(out::putCString);
                out.endMessage(frame);
            }
            case Failed failed -> write(out, 'f', failed.reason());
        }
    }

    private static void write(WireBuffer out, char kind, String text) {
        int frame = out.beginMessage(kind);
        out.putCString(text).endMessage(frame);
    }

    static ControlReply read(char kind, WireReader in) {
        return switch (kind) {
            case 'd' -> new Done();
            case 'v' -> new Version(in.readCString());
            case 's' -> new Status(WorkerStatus.read(in));
            case 'q' ->
                new Question(
                        in.readInt(),
                        in.readInt(),
                        Topic.valueOf(in.readCString()),
                        Stream.generate(in::readCString).limit(in.readInt()).toList());
            case 'f' -> new Failed(in.readCString());
            default -> throw new IllegalArgumentException("no control reply of kind " + (int) kind);
        };
    }
}
