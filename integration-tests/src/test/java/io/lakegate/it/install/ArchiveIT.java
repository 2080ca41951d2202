package io.lakegate.it.install;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.manual.Links;
import io.lakegate.it.manual.Links.Link;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ArchiveIT {
    @AutoClose
    private static Archive archive;

    @BeforeAll
    @Timeout(600)
    static void unpack() throws IOException {
        archive = new Archive();
    }

    @Test
    void ordinaryUserWithNoHomeAndNothingToDownloadFromDoesTheMainJobAndTheDemo() throws IOException {
        try (Gateway gateway = Gateway.unconfigured()
                .env("LAKEGATE_PASSWORD", "pw")
                .env("LAKEGATE_WARM_UP", "on")
                .env("HOME", archive.nowhere())
                .env("XDG_CACHE_HOME", archive.nowhere())
                .env("LAKEGATE_EXTENSIONS", archive.nowhere())) {
            if (run("id", "-u").out().strip().equals("0")) {
                run("chown", "65534:65534", gateway.directory().toString());
                gateway.under("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups");
            }

            Endpoint lake = FirstUse.run(gateway, archive.home(), "--demo");
            DemoOutput demo = DemoOutput.await(gateway, 0);

            assertThat(demo.text()).containsSubsequence("generating TPC-H", "commit 1 of 4", "commit 4 of 4");
            assertThat(lake.lines("SELECT count(*) FROM tpch.lineitem")).containsExactly("60175");
            assertThat(demo.runQueries(lake))
                    .contains("EUROPE|", "the orders of 1997", "|15000\n", "old_price|new_price")
                    .doesNotContain("(0 rows)");
            assertThat(Files.getAttribute(gateway.dataDirectory(), "unix:uid")).isNotEqualTo(0);
            assertThat(gateway.log())
                    .contains(archive.nowhere() + "/lakegate/aot/")
                    .doesNotContain("installing", "ERROR", "Warming up");
        }
    }

    @Test
    void everyLinkOfTheManualWorks() {
        assertThat(Links.under(archive.home()))
                .isNotEmpty()
                .filteredOn(Link::isBroken)
                .isEmpty();
    }

    @Test
    void completionScriptIsShipped() {
        String script = archive.home().resolve("share/bash-completion/lakegate").toString();

        assertThat(run("bash", "-c", "source \"$0\"; complete -p lakegate", script)
                        .out())
                .contains("-F _complete_lakegate");
    }

    @Test
    void systemdFindsNoFaultInTheUnitAndLittleExposure() throws IOException {
        String unit = Scratch.file("lakegate.service", archive.unit()).toString();

        Output verdict = run("systemd-analyze", "verify", "--recursive-errors=no", unit);

        assertThat(verdict.out() + verdict.err()).doesNotContain("lakegate");
        // In tenths, on a scale where a unit with no hardening has about 9.
        run("systemd-analyze", "security", "--offline=true", "--threshold=20", unit);
    }

    private static Output run(String... words) {
        return Command.of(words).run().succeeded();
    }
}
