package io.lakegate.gateway.log;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.LayoutBase;
import io.lakegate.config.Config.LogFormat;

/** Writes each event in the format that is in force. logback.xml names it. */
public final class LogLayout extends LayoutBase<ILoggingEvent> {
    /** The key of a stack trace that is already text, as a worker's is. */
    public static final String STACK = "stack";

    private static volatile LogFormat format = LogFormat.TEXT;

    public static void use(LogFormat next) {
        format = next;
    }

    @Override
    public String doLayout(ILoggingEvent event) {
        LogEntry entry = LogEntry.of(event);
        return switch (format) {
            case TEXT -> entry.text();
            case JSON -> entry.json();
        };
    }
}
