package io.lakegate.it.tenant;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LockIT {
    private static final Path OUTSIDE = Scratch.file("outside.csv", "a\n1\n");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "FROM read_csv('%s')",
                "FROM read_text('%s')",
                "COPY (SELECT 1) TO '%s'",
                "ATTACH '%s.db' AS outside",
                "LOAD '%s'",
                "SET enable_external_access = true",
                "SET allowed_directories = ['%s']",
                "SET memory_limit = '1TB'",
                "RESET lock_configuration"
            })
    void sqlReachesNeitherOtherFilesNorTheEnginesSettings(String statement) {
        try (WireClient client = SharedGateway.endpoint().wire()) {
            assertThat(client.query(statement.formatted(OUTSIDE)).error().severity())
                    .isEqualTo("ERROR");
        }
        assertThat(OUTSIDE).hasContent("a\n1\n");
    }

    @Test
    void tenantCannotListTheFilesOfAnother() {
        Path others = SharedGateway.deltaDirectory(Catalog.POSTGRES).getParent();
        try (WireClient client = SharedGateway.endpoint().wire()) {
            assertThat(client.query("FROM glob('%s/**')".formatted(others))
                            .error()
                            .sqlState())
                    .isEqualTo("42501");
        }
    }
}
