package io.lakegate.it.load;

import static io.lakegate.it.harness.Frontend.bind;
import static io.lakegate.it.harness.Frontend.describePortal;
import static io.lakegate.it.harness.Frontend.execute;
import static io.lakegate.it.harness.Frontend.parse;
import static io.lakegate.it.harness.Frontend.sync;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A pipeline of inserts gets the replies that PostgreSQL sends, message for message, and leaves the same rows. */
class BatchIT {
    private static final Endpoint LAKE = SharedGateway.freshSchema();
    private static final Endpoint POSTGRES = Postgres.shared().freshSchema();

    static {
        Stream.of(LAKE, POSTGRES).forEach(server -> server.execute("""
                CREATE TABLE t (n int PRIMARY KEY CHECK (n < 100), s varchar(5) DEFAULT 'none', price numeric(6,2),
                    tags text[]);
                INSERT INTO t (n) VALUES (99)"""));
    }

    /** Statements are divided by semicolons, and their values by blanks. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            VALUES ($1, $2, $3, $4) | 1 a 1.005 {x,NULL}; 2 NULL 20 {}; 3 c NULL NULL; 4 d -0.5 {"é"}
            (price, n) VALUES ($2::numeric / 3, $1 + 1) | 1 1; 2 2.50; 3 1000
            (n, s) VALUES ($1, upper($2)) | 1 a; 2 b; 3 longer; 4 d
            (n, s) VALUES ($1, DEFAULT), ($2, $3) | 1 2 a; 3 4 b; 5 6 c
            (n, s) VALUES ($1, $3), ($2, $3) | 1 2 a; 3 4 b; 5 3 c; 7 8 d
            (n) VALUES ($1) | 1; 2; 3; 2; 5
            (n) VALUES ($1) | 1; 2; 99; 100
            (n) VALUES ($1) | 1; 2; 100; 99
            (n) VALUES ($1) | 1; 2; NULL; 4
            (n) VALUES ($1) | 1; 2; oops; 4
            (n) VALUES ($1) | 1; 1; oops; 4
            (n) VALUES ($1) | 1; 2; 3 4; 5
            (n) VALUES (12 / $1) | 1; 2; 3; 0; 4
            (n, price) VALUES ($1, $2) | 1 1; 2 2; 3 10000; 4 4
            (n, s) VALUES ($1, $2) RETURNING n * 2, s | 3 a; 1 b; 2 NULL
            (n) VALUES ($1) RETURNING * | 1; 2; 1; 4
            (n) VALUES ($1) ON CONFLICT DO NOTHING | 1; 99; 1; 2
            (n, s) VALUES ($1, $2) ON CONFLICT (n) DO UPDATE SET s = concat(t.s, excluded.s) | 1 a; 99 b; 1 c
            (n) VALUES ((SELECT count(*) FROM t) * $1) | 1; 1; 1
            """)
    void repliesAndRowsArePostgres(String insert, String statements) {
        for (boolean parsesEach : List.of(false, true)) {
            List<byte[]> messages = new ArrayList<>();
            for (String statement : statements.split("; ")) {
                if (parsesEach || messages.isEmpty()) {
                    messages.add(parse("", "INSERT INTO t " + insert));
                }
                String[] values = Stream.of(statement.split(" "))
                        .map(value -> value.equals("NULL") ? null : value)
                        .toArray(String[]::new);
                Collections.addAll(messages, bind("", "", values), describePortal(""), execute(""));
            }
            messages.add(sync());
            agree(messages.toArray(byte[][]::new));
        }
    }

    @Test
    void whatFollowsABatchSeesItsRowsAndItsLastPortal() {
        byte[] prepare = parse("insert", "INSERT INTO t (n) VALUES ($1)");
        byte[][] count = {parse("", "SELECT count(*) FROM t"), bind("", ""), execute("")};
        agree(prepare, row(1), row(2), row(3), count[0], count[1], count[2], row(4), row(5), sync());
        agree(prepare, row(1), row(2), Frontend.flush(), row(3), row(4), execute(""), row(5), sync());
        agree(prepare, row(1), row(2), row(3), bind("", "insert", "4"), describePortal(""), sync());
        agree(prepare, row(1), row(2), bind("named", "insert", "3"), row(4), execute("named"), sync());
        agree(prepare, row(1), row(2), Frontend.closeStatement("insert"), row(3), sync());
    }

    private static byte[] row(int n) {
        byte[] bind = bind("", "insert", "" + n);
        byte[] execute = execute("");
        byte[] both = Arrays.copyOf(bind, bind.length + execute.length);
        System.arraycopy(execute, 0, both, bind.length, execute.length);
        return both;
    }

    private static void agree(byte[]... messages) {
        assertThat(outcome(LAKE, messages)).isEqualTo(outcome(POSTGRES, messages));
    }

    private static List<String> outcome(Endpoint server, byte[]... messages) {
        try (WireClient client = server.wire()) {
            client.query("BEGIN").succeeded();
            Reply reply = client.exchange(messages);
            List<String> outcome = new ArrayList<>(reply.transcript());
            if (reply.all(Backend.ErrorResponse.class).isEmpty()) {
                outcome.addAll(client.query("SELECT * FROM t ORDER BY n").lines());
            } else {
                // PostgreSQL evaluates much at Bind, and so may fail before these.
                outcome.removeIf(line -> line.matches("BIND_COMPLETE|NO_DATA|RowDescription.*"));
            }
            return outcome;
        }
    }

    @Test
    void jdbcBatchGivesItsGeneratedKeysInOrderAndWritesOneFile() throws SQLException {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute("CREATE TABLE items (id bigserial PRIMARY KEY, n int, price numeric(8,2))");
        List<String> expected = new ArrayList<>();
        try (Connection connection = lake.jdbc();
                PreparedStatement insert = connection.prepareStatement(
                        "INSERT INTO items (n, price) VALUES (?, ?)", Statement.RETURN_GENERATED_KEYS)) {
            connection.setAutoCommit(false);
            for (int n = 0; n < 1000; n++) {
                insert.setInt(1, n);
                insert.setBigDecimal(2, BigDecimal.valueOf(n, 2));
                insert.addBatch();
            }
            assertThat(insert.executeBatch()).hasSize(1000).containsOnly(1);
            try (ResultSet keys = insert.getGeneratedKeys()) {
                for (int n = 0; keys.next(); n++) {
                    expected.add(keys.getLong("id") + "|" + n + "|" + BigDecimal.valueOf(n, 2));
                }
            }
            connection.commit();
        }
        assertThat(lake.lines("SELECT * FROM items ORDER BY n")).hasSize(1000).isEqualTo(expected);
        assertThat(lake.lines("SELECT count(DISTINCT filename) FROM items")).containsExactly("1");
    }
}
