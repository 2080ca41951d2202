package io.lakegate.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/** A message from the server. */
public sealed interface Backend {
    record Authentication(int code, String data) implements Backend {}

    record NegotiateProtocolVersion(int version, List<String> unknownOptions) implements Backend {}

    record ParameterStatus(String name, String value) implements Backend {}

    record BackendKeyData(int processId, int secret) implements Backend {}

    record ReadyForQuery(char status) implements Backend {}

    record ParameterDescription(List<Integer> oids) implements Backend {}

    record RowDescription(List<Field> fields) implements Backend {}

    record Field(String name, int tableOid, int columnNumber, int oid, int size, int modifier, int format) {}

    /** A null in {@code values} is SQL's NULL. */
    record DataRow(List<byte[]> values) implements Backend {
        public List<String> texts() {
            return values.stream()
                    .map(value -> value == null ? null : new String(value, UTF_8))
                    .toList();
        }
    }

    record CommandComplete(String tag) implements Backend {}

    record CopyInResponse(int format, List<Integer> columnFormats) implements Backend {}

    record CopyOutResponse(int format, List<Integer> columnFormats) implements Backend {}

    record CopyData(byte[] bytes) implements Backend {}

    record ErrorResponse(Map<Character, String> fields) implements Backend {
        public String severity() {
            return fields.get('S');
        }

        public String sqlState() {
            return fields.get('C');
        }

        public String message() {
            return fields.get('M');
        }

        public String detail() {
            return fields.get('D');
        }

        public String hint() {
            return fields.get('H');
        }

        public String position() {
            return fields.get('P');
        }

        public String where() {
            return fields.get('W');
        }
    }

    record NoticeResponse(Map<Character, String> fields) implements Backend {}

    /** The messages that have no body. */
    enum Signal implements Backend {
        PARSE_COMPLETE,
        BIND_COMPLETE,
        CLOSE_COMPLETE,
        NO_DATA,
        PORTAL_SUSPENDED,
        EMPTY_QUERY,
        COPY_DONE,
        /** Not a message: the server closed the connection. */
        DISCONNECTED
    }

    /** Fails unless the body is exactly what the type calls for. */
    static Backend decode(char type, byte[] body) {
        return new BackendDecoder(ByteBuffer.wrap(body)).decode(type);
    }
}
