package io.lakegate.gateway.log;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.event.KeyValuePair;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class LogEntryTest {
    private static final Pattern FIELD = Pattern.compile(" (\\w+)=\"(?:[^\"\\\\]|\\\\.)*\"");

    private static LoggingEvent event(String template, @Nullable Throwable failure, Object... arguments) {
        return new LoggingEvent("", new LoggerContext().getLogger("test"), Level.WARN, template, failure, arguments);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "x\n2030-01-01T00:00:00.000Z INFO  audit action=\"login\"",
                "x\" role=\"owner",
                "x\\\" role=\\\"owner\\",
                "x\",\"level\":\"INFO",
                "x\r\u001b[2K\u0085\u2028\u2029\u202e\0 $1 {} %s"
            })
    void usersTextForgesNoLineOrField(String text) {
        LoggingEvent event = event("met {}", new IOException(text), text);
        event.addKeyValuePair(new KeyValuePair("user", text));
        LogEntry entry = LogEntry.of(event);

        List<String> lines = List.of(entry.text().split("\\R"));
        assertThat(lines.stream().skip(1)).isNotEmpty().allMatch(line -> line.startsWith("\t"));
        assertThat(FIELD.matcher(entry.text()).results().map(field -> field.group(1)))
                .containsExactly("user");
        assertThat(lines.getFirst()).endsWith("\"").matches("\\p{Print}*");

        assertThat(entry.json()).matches("\\p{Print}*\n");
        JsonNode json = JsonMapper.shared().readTree(entry.json());
        assertThat(json.propertyNames()).containsExactly("time", "level", "logger", "message", "user", "stack");
        assertThat(json.get("user").asString()).isEqualTo(text);
        assertThat(json.get("message").asString()).isEqualTo("met " + text);
    }

    @Test
    void stackTraceKeepsItsFramesAndCauses() {
        LogEntry entry = LogEntry.of(event("failed", new IllegalStateException("outer", new IOException("inner"))));

        assertThat(entry.text())
                .containsSubsequence(
                        " WARN  failed\n\tjava.lang.IllegalStateException: outer\n\t\tat io.lakegate",
                        "\n\tCaused by: java.io.IOException: inner\n");
    }

    @Test
    void onlyOurTemplatesAndSubjectsMarkALine() {
        LogSubject session = () -> Map.of("tenant", "sales", "session", 7);

        assertThat(LogEntry.of(event("tenant {}: ready", null, "sales")).fields())
                .isEqualTo(Map.of("tenant", "sales"));
        assertThat(LogEntry.of(event("Ending {}", null, session)).text()).endsWith(" tenant=\"sales\" session=\"7\"\n");
        assertThat(LogEntry.of(event("{}", null, "tenant {}: ready")).fields()).isEmpty();
    }
}
