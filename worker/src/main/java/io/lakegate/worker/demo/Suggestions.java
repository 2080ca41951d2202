package io.lakegate.worker.demo;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.engine.ErrorKind;
import io.lakegate.worker.sql.fragment.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Queries to try on the demo. One whose table has been dropped, or whose snapshot has expired, is left out. */
record Suggestions(Connection connection, String alias, String schema) {
    private static final String REVENUE = """
            -- Revenue by region
            SELECT r_name AS region, sum(l_extendedprice * (1 - l_discount))::numeric(14, 2) AS revenue
            FROM $1.lineitem JOIN $1.supplier ON s_suppkey = l_suppkey
            JOIN $1.nation ON n_nationkey = s_nationkey JOIN $1.region ON r_regionkey = n_regionkey
            GROUP BY r_name ORDER BY revenue DESC;""";

    private static final String SNAPSHOTS = """
            -- Each commit is a snapshot
            SELECT snapshot_id, snapshot_time, commit_message FROM lakegate.snapshots ORDER BY snapshot_id;""";

    private static final String ORDERS_THEN_AND_NOW = """
            -- Time travel: the orders at first, and now
            SELECT (SELECT count(*) FROM $1.orders AT (VERSION => $2)) AS at_first,
                   (SELECT count(*) FROM $1.orders) AS now;""";

    private static final String PRICES_THEN_AND_NOW = """
            -- Join a table to its own past
            SELECT p_name, earlier.p_retailprice AS old_price, part.p_retailprice AS new_price
            FROM $1.part JOIN (SELECT p_partkey, p_retailprice FROM $1.part AT (VERSION => $2)) AS earlier
            USING (p_partkey) WHERE part.p_retailprice <> earlier.p_retailprice ORDER BY p_partkey LIMIT 5;""";

    List<String> queries() {
        Sql name = Sql.word(schema);
        List<String> queries = new ArrayList<>();
        addIfValid(Sql.of(REVENUE, name), queries);
        queries.add(SNAPSHOTS);
        firstSnapshot().ifPresent(first -> {
            addIfValid(Sql.of(ORDERS_THEN_AND_NOW, name, number(first)), queries);
            addIfValid(Sql.of(PRICES_THEN_AND_NOW, name, number(first)), queries);
        });
        return queries;
    }

    private Optional<Long> firstSnapshot() {
        Sql snapshots = Sql.of("ducklake_snapshots($1)", literal(alias));
        Sql message = literal(Step.LOAD.commitMessage(schema));
        return connection
                .query("SELECT max(snapshot_id) FROM $1 WHERE commit_message = $2", snapshots, message)
                .number();
    }

    private void addIfValid(Sql query, List<String> queries) {
        try (var _ = connection.prepare(query)) {
            queries.add(query.text());
        } catch (EngineException e) {
            e.rethrowUnless(ErrorKind.CATALOG, ErrorKind.BINDER);
        }
    }
}
