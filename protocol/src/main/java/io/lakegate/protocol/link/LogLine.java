package io.lakegate.protocol.link;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One event of a worker's log, which crosses the worker's output as one line: its four parts, with tabs between them.
 *
 * @param session the process ID that the session's client knows, or null outside a session
 * @param stack empty if there was no exception
 */
public record LogLine(String level, @Nullable Integer session, String message, String stack) {
    private static final Pattern PARTS = Pattern.compile("(ERROR|WARN|INFO|DEBUG|TRACE)\t(\\d*)\t([^\t]*)\t([^\t]*)");

    public String encode() {
        return level + "\t" + (session == null ? "" : session) + "\t" + escape(message) + "\t" + escape(stack) + "\n";
    }

    /** The JVM and DuckDB print to the same output. A line of theirs becomes a warning. */
    public static LogLine decode(String line) {
        Matcher parts = PARTS.matcher(line);
        if (!parts.matches()) {
            return foreign(line);
        }
        try {
            return new LogLine(
                    parts.group(1),
                    parts.group(2).isEmpty() ? null : Integer.valueOf(parts.group(2)),
                    parts.group(3).translateEscapes(),
                    parts.group(4).translateEscapes());
        } catch (IllegalArgumentException notOurs) {
            return foreign(line);
        }
    }

    private static LogLine foreign(String line) {
        return new LogLine("WARN", null, line, "");
    }

    private static String escape(String text) {
        return text.replace("\\", "\\\\")
                .replace("\n", "\\n")
                .replace("\r", "\\r")
                .replace("\t", "\\t");
    }
}
