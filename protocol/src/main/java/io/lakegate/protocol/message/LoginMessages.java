package io.lakegate.protocol.message;

import io.lakegate.protocol.WireBuffer;
import java.util.List;

/** Writes what a server sends between the startup packet and the start of the session. */
public final class LoginMessages {
    /** The kind of every message with which a client answers an authentication request. */
    public static final char RESPONSE_KIND = 'p';

    private static final int OK = 0;
    private static final int CLEAR_PASSWORD = 3;
    private static final int SASL = 10;
    private static final int SASL_CONTINUE = 11;
    private static final int SASL_FINAL = 12;

    private LoginMessages() {}

    /** The newest version served, then the extensions that are not. PostgreSQL sends the major version too. */
    public static void negotiateProtocolVersion(WireBuffer out, List<String> unknownExtensions) {
        int message = out.beginMessage('v');
        out.putInt(StartupMessage.PROTOCOL_3_0).putInt(unknownExtensions.size());
        unknownExtensions.forEach(out::putCString);
        out.endMessage(message);
    }

    public static void askForPassword(WireBuffer out) {
        authentication(out, CLEAR_PASSWORD, "");
    }

    public static void offerSasl(WireBuffer out, List<String> mechanisms) {
        int message = out.beginMessage('R');
        out.putInt(SASL);
        mechanisms.forEach(out::putCString);
        out.putByte(0).endMessage(message);
    }

    public static void saslContinue(WireBuffer out, String data) {
        authentication(out, SASL_CONTINUE, data);
    }

    public static void saslFinal(WireBuffer out, String data) {
        authentication(out, SASL_FINAL, data);
    }

    public static void authenticationOk(WireBuffer out) {
        authentication(out, OK, "");
    }

    private static void authentication(WireBuffer out, int code, String data) {
        int message = out.beginMessage('R');
        out.putInt(code).putText(data).endMessage(message);
    }
}
