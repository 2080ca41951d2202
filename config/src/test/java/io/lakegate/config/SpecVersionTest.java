package io.lakegate.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpecVersionTest {
    @Test
    void versionsCompareAsNumbersWithPreviewsFirst() {
        List<String> ordered =
                List.of("0.3", "0.4-dev1", "0.4-dev10", "0.4", "0.10", "1.0", "1.0.1", "1.1-dev1", "2.0", "10.0");

        assertThat(ordered.reversed().stream()
                        .map(text -> SpecVersion.parse(text).orElseThrow())
                        .sorted()
                        .map(SpecVersion::toString))
                .isEqualTo(ordered);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "1", "1.", "v1.0", "1.0-rc", "99999999999.0"})
    void otherTextIsNoVersion(String text) {
        assertThat(SpecVersion.parse(text)).isEmpty();
    }
}
