package io.lakegate.it.tablecache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A session that can read with the copies and without them. */
final class Reader implements AutoCloseable {
    final WireClient client;

    Reader(Endpoint lake) {
        client = lake.wire(Map.of("lakegate.result_cache", "off"));
    }

    Reply run(String sql) {
        return client.query(sql).succeeded();
    }

    /** The rows in an order of their own, since a copy may have another than the files. */
    List<String> rows(String query) {
        return run(query).lines().stream().sorted().toList();
    }

    List<String> fromFiles(String query) {
        run("SET lakegate.table_cache = off");
        List<String> rows = rows(query);
        run("RESET lakegate.table_cache");
        return rows;
    }

    String plan(String query) {
        return String.join("\n", run("EXPLAIN ANALYZE " + query).lines());
    }

    boolean readsOnlyCopies(String query) {
        String plan = plan(query);
        return plan.contains("Source: local copy") && !plan.contains("Total Files Read");
    }

    /** Repeats the query until copies answer it. Each answer on the way must be that of the files. */
    List<String> warm(String query) {
        List<String> expected = fromFiles(query);
        await().atMost(Duration.ofSeconds(60))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(2))
                .until(() -> {
                    boolean isCopied = readsOnlyCopies(query);
                    assertThat(rows(query)).as(query).isEqualTo(expected);
                    return isCopied;
                });
        return expected;
    }

    long hits() {
        return Long.parseLong(
                run("SELECT coalesce(sum(hits), 0) FROM lakegate.table_cache WHERE schema_name = current_schema()")
                        .value());
    }

    @Override
    public void close() {
        client.close();
    }
}
