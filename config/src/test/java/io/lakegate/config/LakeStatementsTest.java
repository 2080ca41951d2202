package io.lakegate.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LakeStatementsTest {
    private static final Catalog FILE = new Catalog.DuckDb(Path.of("/it's/lake.db"));
    private static final Catalog SERVER =
            new Catalog.Postgres("db", 5433, "lake", "etl", new Secret("p'w"), "meta", Map.of("sslmode", "require"));

    private static TenantConfig tenant(Catalog catalog, Path deltaPath) {
        return new TenantConfig(
                "sales",
                catalog,
                new Storage.Local(Path.of("/it's/data")),
                deltaPath,
                new TenantConfig.Lake("a\"b", 7, SpecVersion.SUPPORTED, false),
                new TenantConfig.Workers(0, 1, 1, null, null, Duration.ofMinutes(1)),
                Map.of());
    }

    @Test
    void pathsAndAliasStayText() {
        assertThat(LakeStatements.attach(tenant(FILE, null), true))
                .isEqualTo("ATTACH 'ducklake:duckdb:/it''s/lake.db' AS \"a\"\"b\" (DATA_PATH '/it''s/data/',"
                        + " CREATE_IF_NOT_EXISTS true, DATA_INLINING_ROW_LIMIT 7)");
    }

    @Test
    void postgresLoginIsInTheSecretAndNotInTheAttach() {
        assertThat(LakeStatements.attach(tenant(SERVER, null), false))
                .contains("'ducklake:postgres:'", "METADATA_SCHEMA 'meta'", "CREATE_IF_NOT_EXISTS false")
                .doesNotContain("etl", "p'");
        assertThat(LakeStatements.secrets(tenant(SERVER, null)).getFirst().reveal())
                .contains("\"password\" 'p''w'", "\"sslmode\" 'require'", "\"port\" '5433'");
    }

    @Test
    void tenantLoadsOnlyTheExtensionsThatItUses() {
        assertThat(LakeStatements.extensions(tenant(FILE, null))).containsExactly("ducklake");
        assertThat(LakeStatements.extensions(tenant(SERVER, Path.of("/delta"))))
                .isEqualTo(LakeStatements.ALL_EXTENSIONS);
    }
}
