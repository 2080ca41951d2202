package io.lakegate.it.differential;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;

/** A session on each server, in an empty schema of the same name. */
final class Comparison implements AutoCloseable {
    private final WireClient postgres;
    private final WireClient lakegate;

    record Outcome(String sql, Grade grade, Reply expected, Reply actual) {
        @Override
        public String toString() {
            return "%s%n    PostgreSQL: %s%n    Lakegate:   %s".formatted(line(), brief(expected), brief(actual));
        }

        /** As the list of known differences has it. */
        String line() {
            return grade + " " + sql;
        }

        private static String brief(Reply reply) {
            return Grade.failed(reply)
                    ? reply.error().sqlState() + " " + reply.error().message()
                    : String.join("; ", Grade.lines(reply))
                            .replaceAll("RowDescription |DataRow |; ReadyForQuery I", "");
        }
    }

    Comparison(String schema) {
        postgres = open(Postgres.shared().endpoint(), schema);
        lakegate = open(SharedGateway.endpoint(), schema);
    }

    private static WireClient open(Endpoint server, String schema) {
        WireClient client = server.wire();
        client.query("CREATE SCHEMA %s; SET search_path = %<s; SET TimeZone = 'UTC'".formatted(schema))
                .succeeded();
        return client;
    }

    Outcome run(String sql) {
        return run(sql, sql);
    }

    /** PostgreSQL gets a statement with the same meaning. */
    Outcome run(String sql, String equivalent) {
        Reply expected = postgres.query(equivalent);
        Reply actual = lakegate.query(sql);
        return new Outcome(sql, Grade.of(expected, actual), expected, actual);
    }

    @Override
    public void close() {
        postgres.close();
        lakegate.close();
    }
}
