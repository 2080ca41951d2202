package io.lakegate.protocol.message;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.value.Format;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a client sends once it has logged in. */
public sealed interface FrontendMessage {
    /** The first byte of every such message. */
    String KINDS = "QPBDECHSdcfFX";

    record Query(String sql) implements FrontendMessage {}

    /** An OID of zero leaves that parameter's type to the server. */
    record Parse(String name, String sql, List<Integer> parameterOids) implements FrontendMessage {}

    /** A list of formats is empty (all text), has one entry (for all), or has one for each value. */
    record Bind(
            String portal,
            String statement,
            List<Format> parameterFormats,
            List<byte @Nullable []> values,
            List<Format> resultFormats)
            implements FrontendMessage {}

    record Describe(Target target, String name) implements FrontendMessage {}

    /** A limit of zero or less means all rows. */
    record Execute(String portal, int rowLimit) implements FrontendMessage {}

    record Close(Target target, String name) implements FrontendMessage {}

    record Flush() implements FrontendMessage {}

    record Sync() implements FrontendMessage {}

    /** The bytes are a view of the input, valid until the next message is read. */
    record CopyData(ByteBuffer bytes) implements FrontendMessage {}

    record CopyDone() implements FrontendMessage {}

    record CopyFail(String reason) implements FrontendMessage {}

    record FunctionCall() implements FrontendMessage {}

    record Terminate() implements FrontendMessage {}

    enum Target {
        STATEMENT,
        PORTAL
    }

    static FrontendMessage decode(char kind, ByteBuffer body) {
        WireReader in = new WireReader(body);
        FrontendMessage message = switch (kind) {
            case 'Q' -> new Query(in.readCString());
            case 'P' -> new Parse(in.readCString(), in.readCString(), list(in, in::readInt));
            case 'B' -> new Bind(in.readCString(), in.readCString(), formats(in), values(in), formats(in));
            case 'D' -> new Describe(target(in), in.readCString());
            case 'E' -> new Execute(in.readCString(), in.readInt());
            case 'C' -> new Close(target(in), in.readCString());
            case 'H' -> new Flush();
            case 'S' -> new Sync();
            case 'd' -> new CopyData(rest(body));
            case 'c' -> new CopyDone();
            case 'f' -> new CopyFail(in.readCString());
            case 'F' -> {
                body.position(body.limit());
                yield new FunctionCall();
            }
            case 'X' -> new Terminate();
            default ->
                throw new SqlException(SqlState.PROTOCOL_VIOLATION, "invalid frontend message type " + (int) kind);
        };
        in.expectEnd();
        return message;
    }

    private static ByteBuffer rest(ByteBuffer body) {
        ByteBuffer rest = body.slice();
        body.position(body.limit());
        return rest;
    }

    private static Target target(WireReader in) {
        byte letter = in.readByte();
        return switch (letter) {
            case 'S' -> Target.STATEMENT;
            case 'P' -> Target.PORTAL;
            default -> throw new SqlException(SqlState.PROTOCOL_VIOLATION, "invalid message subtype " + letter);
        };
    }

    private static List<Format> formats(WireReader in) {
        return list(in, () -> Format.withCode(in.readUnsignedShort()));
    }

    private static List<byte @Nullable []> values(WireReader in) {
        List<byte @Nullable []> values = new ArrayList<>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            int length = in.readInt();
            values.add(length == -1 ? null : in.readBytes(length));
        }
        return values;
    }

    private static <T> List<T> list(WireReader in, Supplier<T> item) {
        List<T> items = new ArrayList<>();
        for (int left = in.readUnsignedShort(); left > 0; left--) {
            items.add(item.get());
        }
        return items;
    }
}
