package io.lakegate.it.load;

import static io.lakegate.it.harness.Frontend.bind;
import static io.lakegate.it.harness.Frontend.execute;
import static io.lakegate.it.harness.Frontend.parse;
import static io.lakegate.it.harness.Frontend.sync;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A pipeline of updates, deletes or upserts gets PostgreSQL's replies and leaves its rows, though it runs at once. */
class BatchChangesIT {
    private static final Endpoint LAKE = SharedGateway.freshSchema();
    private static final Endpoint POSTGRES = Postgres.shared().freshSchema();

    static {
        Stream.of(LAKE, POSTGRES).forEach(server -> server.execute("""
                CREATE TYPE mood AS ENUM ('sad', 'glad');
                CREATE TABLE t (id int PRIMARY KEY, v int NOT NULL CHECK (v < 100), s varchar(5), price numeric(6,2),
                    seat int UNIQUE, m mood, amount numeric);
                INSERT INTO t SELECT n, 1, 's' || n, n, n FROM generate_series(1, 6) n;
                CREATE TABLE kv (k int PRIMARY KEY, v int CHECK (v < 1000), twice int GENERATED ALWAYS AS (v * 2) STORED);
                INSERT INTO kv SELECT n, n FROM generate_series(1, 6) n;
                CREATE TABLE pair (a text, b uuid, v int, PRIMARY KEY (a, b));
                INSERT INTO pair SELECT a, repeat(b, 32)::uuid, 0 FROM unnest('{x,y}'::text[]) a, unnest('{1,2}'::text[]) b;
                CREATE TABLE heap (g int, c char(3), v int, f float8);
                INSERT INTO heap VALUES (1, 'a', 1, 'NaN'), (1, 'b', 1, 0), (2, 'c', 2, 1.5), (NULL, 'd', 3, NULL);
                CREATE VIEW odd AS SELECT k, v FROM kv WHERE k % 2 = 1"""));
    }

    /** Statements are divided by semicolons, and their values by blanks. An underscore is a blank in a value. */
    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            t # UPDATE t SET s = $2 WHERE id = $1 # 3 a; 9 b; 1 NULL; NULL c; 2 d
            t # UPDATE t SET v = v * 2 + $2 WHERE id = $1 RETURNING id, v # 1 1; 2 2; 1 3; 9 0; 1 4; 3 5; 2 6
            t # UPDATE t SET v = v + 1, s = $3 WHERE id = $1 AND v = $2 # 1 1 a; 1 1 b; 2 2 c; 1 2 d; 2 1 e; 3 1 f
            t # UPDATE t SET v = v + 1 WHERE id = $1::int + $2::int AND v = $3 # 1 1 1; 1 1 2; 2 0 3; 3 0 1; 0 2 4
            t # UPDATE t SET v = v + $2 WHERE id = $1 RETURNING v # 1 50; 2 1; 1 50; 3 1; 4 500
            t # UPDATE t SET v = v + $2 WHERE id = $1 # 1 1; 1 1; 2 1; 1 1; 3 NULL; 1 500
            t # UPDATE t SET v = 12 / (v - $2) WHERE id = $1 # 1 0; 2 0; 1 1; 3 1; 4 0
            t # UPDATE t SET s = s || $2 WHERE id = $1 # 1 a; 2 bb; 3 long; 4 d
            t # UPDATE t SET price = price * $2, s = $2::text WHERE id = $1 RETURNING * # 1 1.5; 2 2.250; 3 3; 4 NULL
            t # UPDATE t SET amount = $2 WHERE price = $1 RETURNING id # 1 1; 2.0 0.5; 1.00 3; 3.001 4
            t # UPDATE t SET m = $2 WHERE id IN ($1) RETURNING m # 1 sad; 2 glad; 3 NULL
            t # UPDATE t SET m = $2 WHERE id = $1 # 1 sad; 2 mad; 3 glad
            t # UPDATE t SET seat = $2 WHERE id = $1 # 1 2; 2 1
            t # UPDATE t SET seat = $2 WHERE id = $1 # 3 3; 1 2; 2 9
            t # UPDATE t SET seat = $2 WHERE id = $1 # 2 9; 1 2; 3 1; 4 4
            t # UPDATE t SET seat = $2 WHERE id = $1 # 1 7; 1 8; 2 7; 3 8
            t # UPDATE t SET id = $2 WHERE id = $1 # 1 7; 7 8; 2 1
            t # UPDATE t SET v = (SELECT sum(v) FROM t) WHERE id = $1 RETURNING v # 1; 2; 3
            t # UPDATE t SET v = v + 1 WHERE id <= $1 # 1; 3; 2
            t # UPDATE t SET v = 2 WHERE id = $1 RETURNING $2::int # 1 5; 2 6
            t # DELETE FROM t WHERE id = $1 # 1; 9; 1; NULL; 2
            t # DELETE FROM t x WHERE $1 = x.id AND v < $2 RETURNING x.* # 1 0; 2 5; 1 5; 2 5
            t # INSERT INTO t (id, v, seat) VALUES ($1, 1, $2) ON CONFLICT (id) DO UPDATE SET seat = $2 # 7 1; 1 9
            t # INSERT INTO t (id, v, seat) VALUES ($1, 1, $2) ON CONFLICT (id) DO UPDATE SET seat = $2 # 1 9; 7 1
            t # INSERT INTO t (id, v, seat) VALUES ($1, 1, $2) ON CONFLICT DO NOTHING RETURNING id # 7 1; 7 7; 8 7; 9 9
            t # INSERT INTO t (id, v, seat) VALUES ($1, 1, $2) ON CONFLICT (id) DO NOTHING # 1 2; 7 7; 8 7; 9 9
            kv # INSERT INTO kv VALUES ($1, $2) ON CONFLICT (k) DO UPDATE SET v = kv.v + $3 RETURNING * # 7 1 1; 1 1 2; 7 1 3
            kv # INSERT INTO kv VALUES ($1, $2) ON CONFLICT (k) DO UPDATE SET v = $2 WHERE kv.v < $2 # 3 1; 3 9; 7 1; 3 5
            kv # INSERT INTO kv VALUES ($1, $2) ON CONFLICT (k) DO UPDATE SET k = excluded.k, v = excluded.v # 1 5; 7 7; 1 6
            kv # INSERT INTO kv VALUES ($1, $2) ON CONFLICT (k) DO UPDATE SET k = excluded.v # 1 7; 7 8; 1 9
            kv # INSERT INTO kv VALUES ($1 % 10, 1) ON CONFLICT (k) DO UPDATE SET v = kv.v * $2 + 1 # 7 2; 7 3; 17 4; 7 5
            kv # UPDATE kv SET v = $2 WHERE twice = $1 # 2 50; 100 60
            kv # UPDATE odd SET v = $2 WHERE k = $1 # 1 10; 2 20; 3 30
            kv # INSERT INTO odd VALUES ($1, $2) RETURNING v # 7 1; 8 2
            pair # UPDATE pair SET v = v + $3 WHERE a = $1 AND b = repeat($2, 32)::uuid # x 1 1; y 1 2; x 1 3; z 1 4
            pair # DELETE FROM pair WHERE (a, b) = ($1, $2) # x 11111111111111111111111111111111; y NULL
            heap # UPDATE heap SET v = v + $2 WHERE g = $1 RETURNING v # 1 1; 2 1; NULL 1; 1 5
            heap # UPDATE heap SET v = v * 2 + $2 WHERE c = $1 RETURNING v # a 1; a 2; a_ 3; b 4
            heap # UPDATE heap SET v = $2 WHERE g IS NOT DISTINCT FROM $1 # NULL 7; 1 8; 5 9
            heap # UPDATE heap SET v = v + $2 WHERE f = $1 # NaN 1; -0 2; 1.5 3; 0 4
            heap # UPDATE heap SET g = $2 WHERE g = $1 # 1 2; 2 3
            """)
    void repliesAndRowsArePostgres(String table, String sql, String statements) {
        agree(table, messages(sql, statements));
    }

    private static List<byte[]> messages(String sql, String statements) {
        List<byte[]> messages = new ArrayList<>(List.of(parse("", sql)));
        for (String statement : statements.split("; ")) {
            String[] values = Stream.of(statement.split(" "))
                    .map(value -> value.equals("NULL") ? null : value.replace('_', ' '))
                    .toArray(String[]::new);
            Collections.addAll(messages, bind("", "", values), execute(""));
        }
        return messages;
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void randomPipelinesArePostgres(long seed) {
        List<String> writes = List.of(
                "UPDATE kv SET v = (v * 3 + $2) % 50 WHERE k = $1 RETURNING *",
                "UPDATE kv SET v = v + 1 WHERE k = $1 AND v % 2 = $2 % 2",
                "DELETE FROM kv WHERE k = $1 AND v > $2 RETURNING v",
                "INSERT INTO kv VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING k",
                "INSERT INTO kv VALUES ($1, $2) ON CONFLICT (k) DO UPDATE SET v = kv.v + $2 WHERE kv.v < 40",
                "INSERT INTO kv VALUES ($1, $2) ON CONFLICT (k) DO UPDATE SET v = excluded.v RETURNING twice");
        Random random = new Random(seed);
        List<byte[]> messages = new ArrayList<>();
        for (int run = 0; run <= 6; run++) {
            // Sooner or later the last run breaks the CHECK, if the seed is odd.
            String sql = run == 6 && seed % 2 == 1
                    ? "UPDATE kv SET v = v + 400 + $2 WHERE k = $1 RETURNING v"
                    : writes.get(random.nextInt(writes.size()));
            messages.addAll(messages(
                    sql,
                    IntStream.range(0, run == 6 ? 40 : 1 + random.nextInt(30))
                            .mapToObj(_ -> random.nextInt(15) + " " + random.nextInt(20))
                            .collect(Collectors.joining("; "))));
        }
        agree("kv", messages);
    }

    private static void agree(String table, List<byte[]> messages) {
        messages.add(sync());
        assertThat(outcome(LAKE, table, messages)).isEqualTo(outcome(POSTGRES, table, messages));
    }

    private static List<String> outcome(Endpoint server, String table, List<byte[]> messages) {
        try (WireClient client = server.wire()) {
            client.query("BEGIN").succeeded();
            Reply reply = client.exchange(messages.toArray(byte[][]::new));
            List<String> outcome = new ArrayList<>(reply.transcript());
            if (reply.all(Backend.ErrorResponse.class).isEmpty()) {
                outcome.addAll(client.query("SELECT * FROM " + table + " ORDER BY 1, 2")
                        .lines());
            } else {
                // PostgreSQL evaluates much at Bind, and so may fail before these.
                outcome.removeIf("BIND_COMPLETE"::equals);
            }
            client.query("ROLLBACK").succeeded();
            return outcome;
        }
    }

    @Test
    void jdbcBatchOfUpdatesCountsEachRowAndWritesOneFile() throws SQLException {
        Endpoint lake = SharedGateway.freshSchema();
        lake.execute("""
                CREATE TABLE items (id int PRIMARY KEY, version int);
                INSERT INTO items SELECT n, n % 2 FROM generate_series(0, 1999) n""");
        try (Connection connection = lake.jdbc();
                PreparedStatement update =
                        connection.prepareStatement("UPDATE items SET version = ? WHERE id = ? AND version = 1")) {
            connection.setAutoCommit(false);
            for (int n = 0; n < 200; n++) {
                update.setInt(1, 2);
                update.setInt(2, n);
                update.addBatch();
            }
            assertThat(update.executeBatch())
                    .isEqualTo(IntStream.range(0, 200).map(n -> n % 2).toArray());
            connection.commit();
        }
        assertThat(lake.lines("SELECT count(*), count(DISTINCT filename) FROM items WHERE version = 2"))
                .containsExactly("100|1");
    }
}
