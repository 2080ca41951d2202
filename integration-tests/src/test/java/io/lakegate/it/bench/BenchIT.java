package io.lakegate.it.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Output;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Product;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Keeps the benchmark runnable. It looks at no figure. */
class BenchIT {
    @Test
    void everyContenderReturnsTheSameLineitemAndThePeerIsLeftClean() {
        Endpoint peer = Postgres.shared().freshDatabase();

        Output output = Command.of(System.getProperty("java.home") + "/bin/java", "-XX:TieredStopAtLevel=1")
                .arguments("-Dlakegate.test.quick-start=true")
                .arguments("-Dlakegate.checkout=" + Product.CHECKOUT, Bench.class.getName())
                .arguments(
                        "--scale=0.001",
                        "--rounds=1",
                        "--workload=bulk-read,bulk-forms,tpch,point-query,copy,batch,upsert,read-after-inserts",
                        "--workload=batch-changes,autocommit-upserts,copy-foreign-key",
                        "--workload=tpcds,expressions,clicks,rules",
                        "--only=^Q96$|^max.upper|^SELECT count...* FROM views$|^upper",
                        "--peer=postgres://" + peer)
                .env("CLASSPATH", System.getProperty("java.class.path"))
                .env("PGPASSWORD", peer.password())
                .timeout(Duration.ofSeconds(170))
                .run();

        assertThat(output.succeeded().out())
                .contains(
                        "6005 rows",
                        "| Q22 |",
                        "| Q96 |",
                        "| max(upper(name)) |",
                        "| SELECT count(*) FROM views |",
                        "| upper(text) |",
                        "| Lakegate |",
                        "| PostgreSQL |",
                        "| DuckDB, embedded |",
                        "| " + peer + " |");
        assertThat(peer.lines("SELECT nspname FROM pg_namespace WHERE nspname LIKE 'lakegate%'"))
                .isEmpty();
    }
}
