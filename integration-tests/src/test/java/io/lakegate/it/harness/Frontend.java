package io.lakegate.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * The bytes of each message that a client can send, for {@link WireClient#send}. It shares no code with the product,
 * so that a mistake there cannot cancel itself out.
 */
public final class Frontend {
    public static final int TEXT = 0;
    public static final int BINARY = 1;
    public static final int PROTOCOL_3_0 = 3 << 16;

    private Frontend() {}

    public static byte[] startup(int protocol, Map<String, String> parameters) {
        Body body = body().int32(protocol);
        parameters.forEach((name, value) -> body.string(name).string(value));
        return body.int8(0).untyped();
    }

    public static byte[] sslRequest() {
        return body().int32(80_877_103).untyped();
    }

    public static byte[] gssRequest() {
        return body().int32(80_877_104).untyped();
    }

    public static byte[] cancelRequest(int processId, int secret) {
        return body().int32(80_877_102).int32(processId).int32(secret).untyped();
    }

    public static byte[] saslInitialResponse(String mechanism, String response) {
        return body().string(mechanism).value(response.getBytes(UTF_8)).as('p');
    }

    public static byte[] saslResponse(String response) {
        return body().bytes(response.getBytes(UTF_8)).as('p');
    }

    public static byte[] query(String sql) {
        return body().string(sql).as('Q');
    }

    public static byte[] parse(String statement, String sql, int... parameterOids) {
        Body body = body().string(statement).string(sql).int16(parameterOids.length);
        Arrays.stream(parameterOids).forEach(body::int32);
        return body.as('P');
    }

    /** A Bind with text parameters, of which any may be null, and text results. */
    public static byte[] bind(String portal, String statement, String... parameters) {
        List<byte[]> values = Arrays.stream(parameters)
                .map(text -> text == null ? null : text.getBytes(UTF_8))
                .toList();
        return bind(portal, statement, List.of(), values, List.of());
    }

    public static byte[] bind(
            String portal, String statement, List<Integer> formats, List<byte[]> values, List<Integer> resultFormats) {
        Body body = body().string(portal).string(statement).int16(formats.size());
        formats.forEach(body::int16);
        body.int16(values.size());
        values.forEach(body::value);
        body.int16(resultFormats.size());
        resultFormats.forEach(body::int16);
        return body.as('B');
    }

    public static byte[] describeStatement(String name) {
        return body().int8('S').string(name).as('D');
    }

    public static byte[] describePortal(String name) {
        return body().int8('P').string(name).as('D');
    }

    public static byte[] execute(String portal) {
        return execute(portal, 0);
    }

    public static byte[] execute(String portal, int rowLimit) {
        return body().string(portal).int32(rowLimit).as('E');
    }

    public static byte[] closeStatement(String name) {
        return body().int8('S').string(name).as('C');
    }

    public static byte[] closePortal(String name) {
        return body().int8('P').string(name).as('C');
    }

    public static byte[] sync() {
        return body().as('S');
    }

    public static byte[] flush() {
        return body().as('H');
    }

    public static byte[] copyData(String text) {
        return copyData(text.getBytes(UTF_8));
    }

    public static byte[] copyData(byte[] bytes) {
        return body().bytes(bytes).as('d');
    }

    public static byte[] copyDone() {
        return body().as('c');
    }

    public static byte[] copyFail(String reason) {
        return body().string(reason).as('f');
    }

    /** A FunctionCall with no arguments. */
    public static byte[] functionCall(int functionOid) {
        return body().int32(functionOid).int16(0).int16(0).int16(TEXT).as('F');
    }

    public static byte[] terminate() {
        return body().as('X');
    }

    /** The start of any other message, such as a malformed one. */
    public static Body body() {
        return new Body();
    }

    /** A message's fields, in network byte order. */
    public static final class Body {
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        public Body int8(int value) {
            bytes.write(value);
            return this;
        }

        public Body int16(int value) {
            return int8(value >> 8).int8(value);
        }

        public Body int32(int value) {
            return int16(value >> 16).int16(value);
        }

        public Body bytes(byte[] value) {
            bytes.writeBytes(value);
            return this;
        }

        public Body string(String value) {
            return bytes(value.getBytes(UTF_8)).int8(0);
        }

        /** A length and that many bytes, or -1 for null. */
        public Body value(byte[] value) {
            return value == null ? int32(-1) : int32(value.length).bytes(value);
        }

        /** The whole message: type, length, fields. */
        public byte[] as(char type) {
            return ByteBuffer.allocate(5 + bytes.size())
                    .put((byte) type)
                    .put(untyped())
                    .array();
        }

        /** A message of the startup phase, which has no type. */
        public byte[] untyped() {
            return ByteBuffer.allocate(4 + bytes.size())
                    .putInt(4 + bytes.size())
                    .put(bytes.toByteArray())
                    .array();
        }
    }
}
