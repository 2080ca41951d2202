package io.lakegate.it.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class DemoJob {
    private static final String STATE = """
            SELECT (SELECT count(*) FROM tpch_2.orders), (SELECT count(*) FROM tpch_2.lineitem),
                   (SELECT sum(p_retailprice) FROM tpch_2.part), (SELECT max(snapshot_id) FROM lakegate.snapshots)""";

    /** One story, because each start takes seconds. */
    @Test
    @Timeout(600)
    void demoSurvivesAKillAndRepeatsAndLeavesTheUsersRowsAlone() {
        try (Gateway gateway =
                Gateway.unconfigured().env("LAKEGATE_PASSWORD", "pw").start()) {
            Endpoint lake = gateway.endpoint("lake", "lake", "pw");
            lake.execute("CREATE SCHEMA tpch; CREATE TABLE tpch.orders AS SELECT 7 AS mine;"
                    + " CREATE TABLE orders AS SELECT 8 AS mine");

            gateway.options("--demo").restart();
            await().pollInterval(Duration.ofMillis(10))
                    .until(gateway::log, log -> log.contains("commit 1 of 4") || log.contains("unfinished"));
            List<ProcessHandle> workers = gateway.workers();
            workers.forEach(ProcessHandle::destroyForcibly);
            gateway.kill();
            workers.forEach(worker -> worker.onExit().join());

            DemoOutput printed = rerun(gateway);
            assertThat(gateway.log()).contains("the schema tpch is not the demo's");
            assertThat(lake.lines(STATE).getFirst()).startsWith("15000|60175|");
            assertThat(lake.lines("SELECT commit_message FROM lakegate.snapshots WHERE author = 'lakegate'"))
                    .hasSize(4)
                    .doesNotHaveDuplicates();
            assertThat(lake.lines("SELECT * FROM tpch.orders UNION ALL SELECT * FROM orders ORDER BY 1"))
                    .containsExactly("7", "8");
            String early = lake.lines("SELECT count(*) FROM tpch_2.orders WHERE o_orderdate < '1997-01-01'")
                    .getFirst();
            assertThat(printed.runQueries(lake))
                    .contains("EUROPE|", "the orders of 1997", early + "|15000\n", "old_price|new_price")
                    .doesNotContain("(0 rows)");

            // As if the last commit were still to come, but the user has been at the tables.
            lake.execute("DELETE FROM tpch_2.lakegate_demo_1 WHERE step = 4; DROP TABLE tpch_2.region");
            List<String> before = lake.lines(STATE);
            printed = rerun(gateway);
            assertThat(printed.text()).contains("have been changed").doesNotContain("tpch_2.region");
            assertThat(lake.lines(STATE)).isEqualTo(before);
            printed.runQueries(lake);

            lake.execute("INSERT INTO tpch_2.lakegate_demo_1 (step) VALUES (4)");
            before = lake.lines(STATE);
            assertThat(rerun(gateway).text()).contains("filled already").doesNotContain("generating");
            assertThat(lake.lines(STATE)).isEqualTo(before);

            lake.execute("DROP SCHEMA tpch_2 CASCADE");
            assertThat(rerun(gateway).text()).contains("commit 1 of 4", "commit 4 of 4");
            assertThat(lake.lines(STATE).getFirst()).startsWith("15000|60175|");
        }
    }

    private static DemoOutput rerun(Gateway gateway) {
        gateway.stop();
        int start = gateway.log().length();
        return DemoOutput.await(gateway.start(), start);
    }
}
