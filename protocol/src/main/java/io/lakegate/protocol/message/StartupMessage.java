package io.lakegate.protocol.message;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.WireReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a client sends first. These have no kind byte: a length, then a version or a request code in its place. */
public sealed interface StartupMessage {
    int PROTOCOL_3_0 = 3 << 16;
    int CANCEL_CODE = 1234 << 16 | 5678;
    int TLS_CODE = 1234 << 16 | 5679;
    int GSS_CODE = 1234 << 16 | 5680;

    record TlsRequest() implements StartupMessage {}

    record GssRequest() implements StartupMessage {}

    record CancelRequest(int pid, int secret) implements StartupMessage {
        @Override
        public String toString() {
            return "CancelRequest[pid=" + pid + "]";
        }
    }

    /** The extensions are the parameters named {@code _pq_.*}, which ask for changes to the protocol itself. */
    record Startup(int minorVersion, Map<String, String> parameters, List<String> extensions)
            implements StartupMessage {}

    static StartupMessage decode(ByteBuffer body) {
        WireReader in = new WireReader(body);
        int code = in.readInt();
        StartupMessage message = switch (code) {
            case TLS_CODE -> new TlsRequest();
            case GSS_CODE -> new GssRequest();
            case CANCEL_CODE -> new CancelRequest(in.readInt(), in.readInt());
            default -> startup(code >>> 16, code & 0xffff, in);
        };
        in.expectEnd();
        return message;
    }

    private static Startup startup(int major, int minor, WireReader in) {
        if (major != 3) {
            throw new SqlException(
                    SqlState.FEATURE_NOT_SUPPORTED,
                    "unsupported frontend protocol %d.%d: server supports 3.0 to 3.0".formatted(major, minor));
        }
        Map<String, String> parameters = new LinkedHashMap<>();
        List<String> extensions = new ArrayList<>();
        while (in.remaining() > 1) {
            String name = in.readCString();
            if (name.isEmpty()) {
                throw badLayout();
            }
            String value = in.readCString();
            if (name.startsWith("_pq_.")) {
                extensions.add(name);
            } else {
                parameters.put(name, value);
            }
        }
        if (in.remaining() == 0 || in.readByte() != 0) {
            throw badLayout();
        }
        return new Startup(minor, parameters, extensions);
    }

    private static SqlException badLayout() {
        return new SqlException(
                SqlState.PROTOCOL_VIOLATION, "invalid startup packet layout: expected terminator as last byte");
    }
}
