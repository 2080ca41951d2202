package io.lakegate.gateway.relay;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The log of who logged in, and who did what to the gateway or to another session. */
public final class Audit {
    private static final Logger LOG = LoggerFactory.getLogger("io.lakegate.audit");

    private Audit() {}

    public static void record(String action, String user, String from, String target, String outcome) {
        LOG.atInfo()
                .addKeyValue("action", action)
                .addKeyValue("user", user)
                .addKeyValue("from", from)
                .addKeyValue("target", target)
                .addKeyValue("outcome", outcome)
                .log("audit");
    }
}
