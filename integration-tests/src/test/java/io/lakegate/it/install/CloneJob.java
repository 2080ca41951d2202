package io.lakegate.it.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Product;
import io.lakegate.it.harness.Scratch;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class CloneJob {
    /** The clone is of a scratch repository with the checkout's files as they are, committed or not. */
    private static final String CLONE = """
            git init --quiet --bare origin.git
            git --git-dir=origin.git --work-tree="$1" add --all
            git --git-dir=origin.git --work-tree="$1" -c user.name=test -c user.email=test@localhost commit --quiet -m All
            git clone --quiet origin.git 'a clone'
            """;

    @Test
    @Timeout(600)
    void freshCloneBuildsItselfWithoutTheArchiveAndDoesTheFirstUse() {
        Path folder = Scratch.directory();
        Path clone = folder.resolve("a clone");
        Command.of("sh", "-ec", CLONE, "sh", Product.CHECKOUT.toString())
                .in(folder)
                .env("GIT_CONFIG_GLOBAL", "/dev/null")
                .run()
                .succeeded();

        Output first = Command.of(clone.resolve("bin/lakegate").toString(), "version")
                .timeout(Duration.ofMinutes(8))
                .run();

        assertThat(first.succeeded().err()).contains("building");
        assertThat(clone.resolve("dist/target")).doesNotExist();
        try (Gateway gateway = Gateway.unconfigured().env("LAKEGATE_PASSWORD", "pw")) {
            FirstUse.run(gateway, clone);
            assertThat(gateway.log()).doesNotContain("building");
        }
        assertThat(Command.of("git", "status", "--porcelain").in(clone).run().lines())
                .isEmpty();
    }
}
