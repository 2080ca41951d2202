package io.lakegate.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.it.harness.Backend.Signal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Reads the body of one message from the server. */
final class BackendDecoder {
    private final ByteBuffer body;

    BackendDecoder(ByteBuffer body) {
        this.body = body;
    }

    Backend decode(char type) {
        Backend message = switch (type) {
            case 'R' -> new Backend.Authentication(body.getInt(), new String(bytes(body.remaining()), UTF_8));
            case 'v' -> new Backend.NegotiateProtocolVersion(body.getInt(), list(body.getInt(), this::string));
            case 'S' -> new Backend.ParameterStatus(string(), string());
            case 'K' -> new Backend.BackendKeyData(body.getInt(), body.getInt());
            case 'Z' -> new Backend.ReadyForQuery((char) body.get());
            case 't' -> new Backend.ParameterDescription(list(count(), body::getInt));
            case 'T' -> new Backend.RowDescription(list(count(), this::field));
            case 'D' -> new Backend.DataRow(list(count(), this::value));
            case 'C' -> new Backend.CommandComplete(string());
            case 'G' -> new Backend.CopyInResponse(body.get(), list(count(), this::count));
            case 'H' -> new Backend.CopyOutResponse(body.get(), list(count(), this::count));
            case 'd' -> new Backend.CopyData(bytes(body.remaining()));
            case 'E' -> new Backend.ErrorResponse(report());
            case 'N' -> new Backend.NoticeResponse(report());
            case '1' -> Signal.PARSE_COMPLETE;
            case '2' -> Signal.BIND_COMPLETE;
            case '3' -> Signal.CLOSE_COMPLETE;
            case 'n' -> Signal.NO_DATA;
            case 's' -> Signal.PORTAL_SUSPENDED;
            case 'I' -> Signal.EMPTY_QUERY;
            case 'c' -> Signal.COPY_DONE;
            default -> throw new AssertionError("the server sent a message of unknown type " + (int) type);
        };
        if (body.hasRemaining()) {
            throw new AssertionError("%d bytes are left over after %s".formatted(body.remaining(), message));
        }
        return message;
    }

    private Backend.Field field() {
        return new Backend.Field(
                string(), body.getInt(), body.getShort(), body.getInt(), body.getShort(), body.getInt(), count());
    }

    private Map<Character, String> report() {
        var fields = new LinkedHashMap<Character, String>();
        for (byte code = body.get(); code != 0; code = body.get()) {
            fields.put((char) code, string());
        }
        return fields;
    }

    private byte[] value() {
        int length = body.getInt();
        return length == -1 ? null : bytes(length);
    }

    private String string() {
        int length = 0;
        while (body.get(body.position() + length) != 0) {
            length++;
        }
        return new String(bytes(length + 1), 0, length, UTF_8);
    }

    private int count() {
        return Short.toUnsignedInt(body.getShort());
    }

    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        body.get(bytes);
        return bytes;
    }

    private static <T> List<T> list(int count, Supplier<T> element) {
        var elements = new ArrayList<T>();
        for (int index = 0; index < count; index++) {
            elements.add(element.get());
        }
        return elements;
    }
}
