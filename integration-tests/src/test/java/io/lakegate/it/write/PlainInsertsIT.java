package io.lakegate.it.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.SharedGateway;
import io.lakegate.it.harness.WireClient;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Inserts whose values and keys are dealt with outside DuckDB end as they do in PostgreSQL. */
class PlainInsertsIT {
    private static final Endpoint LAKE = SharedGateway.freshSchema();
    private static final Endpoint POSTGRES = Postgres.shared().freshSchema();

    /** Each value goes in as a parameter of the given type's OID, as a literal, and in a batch with its neighbour. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            smallint NOT NULL | 20   | -32768; 32767; 32768; -32769; NULL; 0
            bigint            | 23   | -2147483648; NULL; 7
            int               | 1700 | 1; 2.5; -0.5
            numeric(4,2)      | 1700 | 99.99; -1; 1.005; 0; 100; 99.995; 0.000; 1e1
            numeric(30,2)     | 20   | 9223372036854775807; -1
            numeric(2,2)      | 23   | 0; 1
            numeric           | 0    | 1.5; -12345678901234567890.123456789; 0
            real              | 0    | 0.1; -Infinity; NaN; 1e-40
            real              | 701  | 0.1; 1e300
            float8            | 0    | 0.1; -1e308
            varchar(3)        | 25   | abc; é😀x; abcd; ab; NULL
            text              | 1043 | longer than twelve bytes, é; short
            char(3)           | 0    | a; abcd
            bool              | 0    | t; no; NULL
            bytea             | 0    | \\x00ff; \\x0102030405060708090a0b0c0d0e
            uuid              | 0    | ffffffff-0000-4000-8000-000000000001; 00000000-0000-4000-8000-00000000000f
            date              | 0    | 2024-02-29; infinity; -infinity; 0044-03-15 BC
            timestamp         | 0    | 1969-12-31 23:59:59.999999; infinity
            timestamp(0)      | 0    | 2024-01-01 00:00:00.6; NULL
            timestamptz       | 0    | 2024-01-01 00:00:00+05; -infinity
            timestamptz       | 1082 | 2024-01-01; NULL
            jsonb             | 0    | {"b":1,"a":2}; NULL
            """)
    void aValueIsStoredOrRefusedAsInPostgres(String type, int oid, String list) {
        List<String> values = Stream.of(list.split("; "))
                .map(value -> value.equals("NULL") ? null : value)
                .toList();
        byte[] prepare = Frontend.parse("", "INSERT INTO t (v, n) VALUES ($1, $2)", oid);
        agree(client -> {
            client.query("DROP TABLE IF EXISTS t; CREATE TABLE t (n int, v %s, d bigint DEFAULT -3, e text)"
                            .formatted(type))
                    .succeeded();
            List<String> outcome = new ArrayList<>();
            for (int i = 0; i < values.size(); i++) {
                String value = values.get(i);
                byte[] bind = Frontend.bind("", "", value, "" + i);
                byte[] next = Frontend.bind("", "", values.get((i + 1) % values.size()), "" + (100 + i));
                byte[] execute = Frontend.execute("");
                outcome.add(ending(client.exchange(prepare, bind, execute, Frontend.sync())));
                outcome.add(ending(client.exchange(prepare, bind, execute, next, execute, Frontend.sync())));
                outcome.add(ending(client.query("INSERT INTO t VALUES (%d, %s)"
                        .formatted(200 + i, value == null ? "NULL" : "'" + value + "'"))));
            }
            outcome.addAll(client.query("SELECT * FROM t ORDER BY n, v::text").lines());
            return outcome;
        });
    }

    @Test
    void rowsWithAndWithoutAQueryKeepTheirOrderInOneFile() {
        LAKE.execute(
                "CREATE TABLE mixed (n int NOT NULL, price numeric(4,1), amount numeric, s varchar(2), doc jsonb)",
                "BEGIN",
                "INSERT INTO mixed VALUES (1, 1.5, 1, 'a')",
                "INSERT INTO mixed VALUES (1 + 1, 1.25, 2, lower('B'), '{}')",
                "INSERT INTO mixed VALUES (3, 2, 3.5, DEFAULT)",
                "COMMIT");
        assertThat(LAKE.lines("SELECT n, price, file_row_number FROM mixed ORDER BY n"))
                .containsExactly("1|1.5|0", "2|1.3|1", "3|2.0|2");
    }

    @Test
    void serialsIdentitiesAndNowAreFilledIn() {
        agreeOn(List.of(
                """
                CREATE TABLE filled (id serial PRIMARY KEY, other smallint GENERATED ALWAYS AS IDENTITY (START 32762),
                    at timestamptz DEFAULT now(), v varchar(2))""",
                "INSERT INTO filled (v) VALUES ('a') RETURNING id, other, at > now() - interval '1 minute'",
                "BEGIN",
                "INSERT INTO filled (v) VALUES ('b')",
                "SAVEPOINT s",
                "INSERT INTO filled (v) VALUES ('c')",
                "SELECT currval('filled_id_seq'), lastval(), count(*) FROM filled",
                "ROLLBACK TO s",
                "INSERT INTO filled (id, v) VALUES (DEFAULT, 'd    ')",
                "INSERT INTO filled (v) VALUES ('e')",
                "SELECT v FROM filled WHERE at = now() ORDER BY v",
                "COMMIT",
                "ALTER TABLE filled ALTER id SET DEFAULT nextval('filled_id_seq') * 10",
                "INSERT INTO filled (v) VALUES ('f')",
                "INSERT INTO filled (v) VALUES ('g')",
                "SELECT id, other, v FROM filled ORDER BY id"));
    }

    @Test
    void keysStayUniqueAmongOtherWritesAndRollbacks() {
        Random random = new Random(6);
        List<String> script = new ArrayList<>();
        script.add("CREATE TABLE keyed (k int PRIMARY KEY, u smallint UNIQUE NULLS NOT DISTINCT)");
        for (int step = 0; step < 120; step++) {
            int key = step / 3 + random.nextInt(6);
            String other = random.nextInt(8) == 0 ? "NULL" : "" + (step / 2 + random.nextInt(20));
            script.add(
                    switch (random.nextInt(16)) {
                        case 0, 1 -> "BEGIN";
                        case 2, 3, 4 -> "COMMIT";
                        case 5 -> "DELETE FROM keyed WHERE k = " + (key - 2);
                        case 6 -> "UPDATE keyed SET k = %d WHERE k = (SELECT min(k) FROM keyed)".formatted(key);
                        case 7 -> "INSERT INTO keyed VALUES (%d, %s) ON CONFLICT DO NOTHING".formatted(key, other);
                        case 8 -> "INSERT INTO keyed VALUES (%d, %s), (%d, -%d)".formatted(key, other, step / 3, step);
                        default -> "INSERT INTO keyed VALUES (%d, %s)".formatted(key, other);
                    });
        }
        Collections.addAll(script, "COMMIT", "SELECT * FROM keyed ORDER BY k");
        agreeOn(script);
    }

    @Test
    void aKeyIsFoundAmongMoreThanAreRemembered() {
        String insert = "INSERT INTO many VALUES (%s)";
        List<String> script = new ArrayList<>(List.of(
                "CREATE TABLE many (k bigint PRIMARY KEY)", "INSERT INTO many SELECT generate_series(1, 3000)"));
        Stream.of("1", "2999", "0", "3001", "3001", "9223372036854775807", "9223372036854775807")
                .forEach(key -> script.add(insert.formatted(key)));
        Collections.addAll(script, insert.formatted(Long.MIN_VALUE), insert.formatted(Long.MIN_VALUE));
        agreeOn(script);
        agree(client -> {
            List<String> outcome = new ArrayList<>();
            client.exchange(Frontend.parse("one", insert.formatted("$1")), Frontend.sync());
            for (int last : List.of(4000, 12_999, 13_000)) {
                List<byte[]> messages = new ArrayList<>();
                IntStream.concat(IntStream.range(4000, 13_000), IntStream.of(last))
                        .forEach(key ->
                                Collections.addAll(messages, Frontend.bind("", "one", "" + key), Frontend.execute("")));
                messages.add(Frontend.sync());
                CompletableFuture<Reply> reply = CompletableFuture.supplyAsync(client::readUntilReady);
                client.send(messages.toArray(byte[][]::new));
                outcome.add(ending(reply.join()));
            }
            outcome.add(ending(client.query(insert.formatted(4000))));
            outcome.add(ending(client.query(insert.formatted(13_000))));
            return outcome;
        });
    }

    private static void agreeOn(List<String> script) {
        agree(client -> script.stream()
                .map(sql -> sql + ": " + ending(client.query(sql)))
                .toList());
    }

    private static String ending(Reply reply) {
        return reply.all(Backend.ErrorResponse.class).stream()
                .map(error -> error.sqlState()
                        + (error.sqlState().equals("23505") ? " " + reply.tags().size() : ""))
                .findFirst()
                .orElseGet(() -> reply.tags() + " " + reply.lines());
    }

    private static void agree(Function<WireClient, List<String>> outcome) {
        try (WireClient lake = LAKE.wire();
                WireClient postgres = POSTGRES.wire()) {
            assertThat(outcome.apply(lake)).isEqualTo(outcome.apply(postgres));
        }
    }
}
