package io.lakegate.gateway.relay;

import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The log of who logged in, and who did what to the gateway or to another session. */
public final class Audit {
    private static final Logger LOG = LoggerFactory.getLogger("io.lakegate.audit");
    private static final Pattern BREAKS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    private Audit() {}

    public static void record(String action, String user, String from, String target, String outcome) {
        LOG.atInfo()
                .addKeyValue("action", action)
                .addKeyValue("user", oneLine(user))
                .addKeyValue("from", from)
                .addKeyValue("target", oneLine(target))
                .addKeyValue("outcome", oneLine(outcome))
                .log("audit");
    }

    /** A client must not be able to start a line of the log, or to end a field. */
    static String oneLine(String text) {
        return BREAKS.matcher(text.replace("\\", "\\\\").replace("\"", "\\\"")).replaceAll("?");
    }
}
