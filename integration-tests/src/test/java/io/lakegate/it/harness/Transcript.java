package io.lakegate.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.HexFormat;

/** The lines of {@link Reply#transcript}. */
final class Transcript {
    private Transcript() {}

    static String line(Backend message) {
        String details = switch (message) {
            case Backend.Signal signal -> signal.name();
            case Backend.Authentication request -> "" + request.code();
            case Backend.NegotiateProtocolVersion offer -> (offer.version() & 0xffff) + " " + offer.unknownOptions();
            case Backend.ParameterStatus parameter -> parameter.name() + "=" + parameter.value();
            case Backend.BackendKeyData _ -> "";
            case Backend.ReadyForQuery ready -> "" + ready.status();
            case Backend.ParameterDescription parameters -> "" + parameters.oids();
            case Backend.RowDescription row ->
                row.fields().stream().map(Transcript::field).collect(joining(" "));
            case Backend.DataRow row ->
                row.values().stream().map(Transcript::value).collect(joining("|"));
            case Backend.CommandComplete complete -> complete.tag();
            case Backend.CopyInResponse copy -> copy.format() + " " + copy.columnFormats();
            case Backend.CopyOutResponse copy -> copy.format() + " " + copy.columnFormats();
            case Backend.CopyData data -> value(data.bytes());
            case Backend.ErrorResponse error -> error.severity() + " " + error.sqlState();
            case Backend.NoticeResponse notice ->
                notice.fields().get('S') + " " + notice.fields().get('C');
        };
        if (message instanceof Backend.Signal) {
            return details;
        }
        return message.getClass().getSimpleName() + (details.isEmpty() ? "" : " " + details);
    }

    private static String field(Backend.Field field) {
        return field.name() + ":" + field.oid() + (field.format() == Frontend.BINARY ? ":binary" : "");
    }

    /** Text as it is, and anything else in hexadecimal. */
    private static String value(byte[] bytes) {
        if (bytes == null) {
            return "NULL";
        }
        String text = new String(bytes, UTF_8);
        boolean readable = Arrays.equals(text.getBytes(UTF_8), bytes)
                && text.chars().allMatch(c -> c >= ' ' || c == '\t' || c == '\n' || c == '\r');
        return readable ? text : "0x" + HexFormat.of().formatHex(bytes);
    }
}
