package io.lakegate.gateway.log;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.event.KeyValuePair;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/** One event, as either format shows it. The keys of its fields are ours, and everything else may be a user's. */
record LogEntry(String time, String level, String logger, String message, Map<String, Object> fields, String stack) {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSXXX").withZone(ZoneId.systemDefault());

    /** Format characters are among them because they can make a terminal show a line backwards. */
    private static final String UNSAFE = "\\\\\"\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}";

    private static final Pattern IN_A_VALUE = Pattern.compile("[" + UNSAFE + "]");
    private static final Pattern IN_A_MESSAGE = Pattern.compile("[=" + UNSAFE + "]");

    /** A message whose template starts with "tenant {}" is marked with that tenant. */
    static LogEntry of(ILoggingEvent event) {
        Map<String, Object> fields = new LinkedHashMap<>();
        Object[] arguments = Objects.requireNonNullElse(event.getArgumentArray(), new Object[0]);
        if (arguments.length > 0 && String.valueOf(event.getMessage()).startsWith("tenant {}")) {
            fields.put("tenant", String.valueOf(arguments[0]));
        }
        for (Object argument : arguments) {
            if (argument instanceof LogSubject subject) {
                fields.putAll(new TreeMap<>(subject.logFields()).descendingMap());
            }
        }
        for (KeyValuePair pair : Objects.requireNonNullElse(event.getKeyValuePairs(), List.<KeyValuePair>of())) {
            if (pair.value != null) {
                fields.put(pair.key, pair.value instanceof Number ? pair.value : pair.value.toString());
            }
        }
        Object givenStack = fields.remove(LogLayout.STACK);
        return new LogEntry(
                TIME.format(event.getInstant()),
                event.getLevel().toString(),
                event.getLoggerName(),
                String.valueOf(event.getFormattedMessage()),
                fields,
                givenStack == null ? ThrowableProxyUtil.asString(event.getThrowableProxy()) : givenStack.toString());
    }

    /** Each line of a stack trace starts with a tab, so only an event starts with a time. */
    String text() {
        StringBuilder out = new StringBuilder("%s %-5s %s".formatted(time, level, escape(message, IN_A_MESSAGE)));
        fields.forEach((key, value) -> out.append(" %s=\"%s\"".formatted(key, escape(value.toString(), IN_A_VALUE))));
        stack.lines().forEach(line -> {
            String unindented = line.replaceFirst("^\t+", "");
            out.append('\n')
                    .repeat('\t', 1 + line.length() - unindented.length())
                    .append(escape(unindented, IN_A_MESSAGE));
        });
        return out.append('\n').toString();
    }

    /** It is all ASCII, since some readers also end a line at U+0085 or U+2028. */
    String json() {
        Map<String, Object> members = new LinkedHashMap<>();
        members.put("time", time);
        members.put("level", level);
        members.put("logger", logger);
        members.put("message", message);
        fields.forEach(members::putIfAbsent);
        if (!stack.isEmpty()) {
            members.put(LogLayout.STACK, stack);
        }
        return JsonMapper.shared()
                        .writer()
                        .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                        .writeValueAsString(members)
                + "\n";
    }

    private static String escape(String text, Pattern unsafe) {
        return unsafe.matcher(text).replaceAll(found -> Matcher.quoteReplacement(escaped(found.group())));
    }

    private static String escaped(String character) {
        return switch (character) {
            case "\n" -> "\\n";
            case "\r" -> "\\r";
            case "\t" -> "\\t";
            case "\\", "\"", "=" -> "\\" + character;
            default ->
                String.join("", character.chars().mapToObj("\\u%04x"::formatted).toList());
        };
    }
}
