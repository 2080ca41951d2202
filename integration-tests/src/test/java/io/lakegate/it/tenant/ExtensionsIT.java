package io.lakegate.it.tenant;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.config.Installation;
import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ExtensionsIT {
    private final Path cache = Scratch.directory();

    private Command installFrom(Path folder) {
        return Product.command("extensions")
                .env("XDG_CACHE_HOME", cache.toString())
                .env("LAKEGATE_EXTENSIONS", folder.toString());
    }

    private Path cached(String name) {
        return Installation.extensionFile(cache.resolve("lakegate/extensions"), name);
    }

    @Test
    void twoInstallersAtOnceFillAnEmptyCacheFromAFolder() {
        Product.installExtensions();
        Path folder = PlainDuckDb.extensionDirectory();

        CompletableFuture<Output> other =
                CompletableFuture.supplyAsync(() -> installFrom(folder).run());
        installFrom(folder).run().succeeded();
        other.join().succeeded();

        assertThat(cached("delta"))
                .hasSize(Installation.extensionFile(folder, "delta").toFile().length());
    }

    @Test
    void fileThatIsNoExtensionIsRefusedAndNotCached() {
        Output output = installFrom(
                        Scratch.file("ducklake.duckdb_extension", "text").getParent())
                .run();

        assertThat(output.exitCode()).isOne();
        assertThat(output.err()).contains("cannot install the DuckDB extension ducklake");
        assertThat(cached("ducklake")).doesNotExist();
    }
}
