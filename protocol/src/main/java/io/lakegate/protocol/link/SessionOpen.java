package io.lakegate.protocol.link;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.WireReader;
import io.lakegate.protocol.message.TransactionStatus;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Opens a session on its socket. After it the gateway sends the client's own messages, whole and unchanged.
 *
 * <p>To a new session the worker answers as PostgreSQL does after AuthenticationOk: the ParameterStatus messages,
 * BackendKeyData and ReadyForQuery, or else a FATAL error. To one that is resumed it says nothing.
 *
 * @param role the user's role in this tenant: member, read, write or owner
 * @param account the id of the {@link SqlLogin} that was authenticated; empty for users of the file and of single sign-on
 * @param roles the names of the roles that the user's single sign-on groups give
 * @param settings the tenant's settings, then those of the startup packet and its {@code options}; later ones win
 */
public record SessionOpen(
        int pid,
        int secret,
        String user,
        String role,
        String account,
        List<String> roles,
        Map<String, String> settings,
        @Nullable Resumption resumption) {
    public static final char KIND = 'O';

    /**
     * What an earlier worker left of the session.
     *
     * @param status as the client knows it. A transaction that it takes for open was lost with that worker.
     */
    public record Resumption(TransactionStatus status, List<SessionEvent.Kept> kept) {}

    public void write(WireBuffer out) {
        int frame = out.beginMessage(KIND);
        out.putInt(pid)
                .putInt(secret)
                .putCString(user)
                .putCString(role)
                .putCString(account)
                .putInt(roles.size());
        roles.forEach(out::putCString);
        out.putInt(settings.size());
        settings.forEach((name, value) -> out.putCString(name).putCString(value));
        if (resumption != null) {
            out.putByte(resumption.status().letter());
            resumption.kept().forEach(kept -> kept.writeBody(out));
        }
        out.endMessage(frame);
    }

    public static SessionOpen read(WireReader in) {
        int pid = in.readInt();
        int secret = in.readInt();
        String user = in.readCString();
        String role = in.readCString();
        String account = in.readCString();
        List<String> roles =
                Stream.generate(in::readCString).limit(in.readInt()).toList();
        Map<String, String> settings = new LinkedHashMap<>();
        for (int left = in.readInt(); left > 0; left--) {
            settings.put(in.readCString(), in.readCString());
        }
        Resumption resumption = null;
        if (in.remaining() > 0) {
            resumption = new Resumption(TransactionStatus.withLetter(in.readByte()), new ArrayList<>());
            while (in.remaining() > 0) {
                resumption.kept().add(SessionEvent.Kept.readBody(in));
            }
        }
        return new SessionOpen(pid, secret, user, role, account, roles, settings, resumption);
    }
}
