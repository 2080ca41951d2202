package io.lakegate.protocol.link;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogLineTest {
    @Test
    void anyTextCrossesAsOneLine() {
        String text = "a\\n\r\nERROR\t7\tforged\t\n\u2028\0\\";
        for (LogLine line : new LogLine[] {new LogLine("INFO", 12, text, text), new LogLine("ERROR", null, "", "")}) {
            assertThat(line.encode().lines().map(LogLine::decode)).containsExactly(line);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"# A fatal error has been detected", "", "INFO\t\tbad \\q\t", "INFO\t99999999999\tx\t"})
    void otherOutputIsKeptAsAWarning(String line) {
        assertThat(LogLine.decode(line)).isEqualTo(new LogLine("WARN", null, line, ""));
    }
}
