package io.lakegate.protocol.link;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import java.util.List;
import java.util.stream.Stream;

/** The answers to a {@link JobRequest}: any number of Progress, then Finished or Failed. */
sealed interface JobReply {
    record Progress(String line) implements JobReply {}

    record Finished(List<String> result) implements JobReply {}

    record Failed(SqlException failure) implements JobReply {}

    default void write(WireBuffer out) {
        int frame;
        switch (this) {
            case Progress progress -> {
                frame = out.beginMessage('p');
                putText(out, progress.line());
            }
            case Finished finished -> {
                frame = out.beginMessage('r');
                writeTexts(out, finished.result());
            }
            case Failed(SqlException failure) -> {
                frame = out.beginMessage('f');
                putText(out.putCString(failure.state().name()), failure.getMessage());
                failure.fields().forEach((field, value) -> putText(out.putCString(field.name()), value));
            }
        }
        out.endMessage(frame);
    }

    static JobReply read(char kind, WireReader in) {
        return switch (kind) {
            case 'p' -> new Progress(in.readCString());
            case 'r' -> new Finished(readTexts(in));
            case 'f' -> {
                SqlException failure = new SqlException(SqlState.valueOf(in.readCString()), in.readCString());
                while (in.remaining() > 0) {
                    failure.with(SqlException.Field.valueOf(in.readCString()), in.readCString());
                }
                yield new Failed(failure);
            }
            default -> throw new IllegalArgumentException("no job reply of kind " + (int) kind);
        };
    }

    static void writeTexts(WireBuffer out, List<String> texts) {
        out.putInt(texts.size());
        texts.forEach(text -> putText(out, text));
    }

    static List<String> readTexts(WireReader in) {
        return Stream.generate(in::readCString).limit(in.readInt()).toList();
    }

    private static void putText(WireBuffer out, String text) {
        out.putCString(text.replace("\0", "\\0"));
    }
}
