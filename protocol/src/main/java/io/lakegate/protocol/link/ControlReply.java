package io.lakegate.protocol.link;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;

/** A worker's answer to a {@link ControlRequest}. */
public sealed interface ControlReply {
    /** It worked. To ReadVersion, it says that the file holds no lake. */
    record Done() implements ControlReply {}

    record Version(String text) implements ControlReply {}

    record Failed(String reason) implements ControlReply {}

    default void write(WireBuffer out) {
        switch (this) {
            case Done _ -> out.endMessage(out.beginMessage('d'));
            case Version version -> write(out, 'v', version.text());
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
            case 'f' -> new Failed(in.readCString());
            default -> throw new IllegalArgumentException("no control reply of kind " + (int) kind);
        };
    }
}
