package io.lakegate.protocol.link;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The first frame on a session's socket. After it the gateway sends the client's own messages, whole and unchanged.
 *
 * <p>The worker answers as PostgreSQL does after AuthenticationOk: the ParameterStatus messages, BackendKeyData and
 * ReadyForQuery, or else a FATAL error.
 *
 * @param role the user's role in this tenant: read, write or owner
 * @param settings the tenant's settings, then those of the startup packet and its {@code options}; later ones win
 */
public record SessionOpen(int pid, int secret, String user, String role, Map<String, String> settings) {
    public static final char KIND = 'O';

    public void write(WireBuffer out) {
        int frame = out.beginMessage(KIND);
        out.putInt(pid).putInt(secret).putCString(user).putCString(role);
        settings.forEach((name, value) -> out.putCString(name).putCString(value));
        out.endMessage(frame);
    }

    public static SessionOpen read(WireReader in) {
        int pid = in.readInt();
        int secret = in.readInt();
        String user = in.readCString();
        String role = in.readCString();
        Map<String, String> settings = new LinkedHashMap<>();
        while (in.remaining() > 0) {
            settings.put(in.readCString(), in.readCString());
        }
        return new SessionOpen(pid, secret, user, role, settings);
    }
}
