package io.lakegate.worker.demo;

import static io.lakegate.config.SqlText.literal;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Queries to try on the demo. One whose table has been dropped, or whose snapshot has expired, is left out. */
record Suggestions(Connection connection, String alias, String schema) {
    private static final String REVENUE = """
            -- Revenue by region
            SELECT r_name AS region, sum(l_extendedprice * (1 - l_discount))::numeric(14, 2) AS revenue
            FROM %1$s.lineitem JOIN %1$s.supplier ON s_suppkey = l_suppkey
            JOIN %1$s.nation ON n_nationkey = s_nationkey JOIN %1$s.region ON r_regionkey = n_regionkey
            GROUP BY r_name ORDER BY revenue DESC;""";

    private static final String SNAPSHOTS = """
            -- Each commit is a snapshot
            SELECT snapshot_id, snapshot_time, commit_message FROM lakegate.snapshots ORDER BY snapshot_id;""";

    private static final String ORDERS_THEN_AND_NOW = """
            -- Time travel: the orders at first, and now
            SELECT (SELECT count(*) FROM %1$s.orders AT (VERSION => %2$s)) AS at_first,
                   (SELECT count(*) FROM %1$s.orders) AS now;""";

    private static final String PRICES_THEN_AND_NOW = """
            -- Join a table to its own past
            SELECT p_name, earlier.p_retailprice AS old_price, part.p_retailprice AS new_price
            FROM %1$s.part JOIN (SELECT p_partkey, p_retailprice FROM %1$s.part AT (VERSION => %2$s)) AS earlier
            USING (p_partkey) WHERE part.p_retailprice <> earlier.p_retailprice ORDER BY p_partkey LIMIT 5;""";

    List<String> queries() {
        List<String> queries = new ArrayList<>();
        ifValid(REVENUE.formatted(schema)).ifPresent(queries::add);
        queries.add(SNAPSHOTS);
        firstSnapshot().ifPresent(first -> {
            ifValid(ORDERS_THEN_AND_NOW.formatted(schema, first)).ifPresent(queries::add);
            ifValid(PRICES_THEN_AND_NOW.formatted(schema, first)).ifPresent(queries::add);
        });
        return queries;
    }

    private Optional<String> firstSnapshot() {
        String newest = "SELECT max(snapshot_id)::VARCHAR FROM ducklake_snapshots(%s) WHERE commit_message = $1"
                .formatted(literal(alias));
        return Optional.ofNullable(connection
                .rows(newest, Step.LOAD.commitMessage(schema))
                .getFirst()
                .getFirst());
    }

    private Optional<String> ifValid(String query) {
        try (var _ = connection.prepare(query)) {
            return Optional.of(query);
        } catch (EngineException e) {
            if (e.is(ErrorKind.CATALOG, ErrorKind.BINDER)) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
