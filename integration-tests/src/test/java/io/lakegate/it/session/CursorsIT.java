package io.lakegate.it.session;

import static io.lakegate.it.harness.Frontend.BINARY;
import static io.lakegate.it.harness.Frontend.TEXT;
import static io.lakegate.it.harness.Frontend.bind;
import static io.lakegate.it.harness.Frontend.closePortal;
import static io.lakegate.it.harness.Frontend.describePortal;
import static io.lakegate.it.harness.Frontend.execute;
import static io.lakegate.it.harness.Frontend.parse;
import static io.lakegate.it.harness.Frontend.sync;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Where SQL's cursors and prepared statements meet the protocol's. */
class CursorsIT {
    @AutoClose
    private final BothServers both = new BothServers();

    @Test
    void cursorTakesParametersAndEachFetchItsOwnFormats() {
        both.query("BEGIN");
        both.exchange(
                parse("", "DECLARE c CURSOR FOR SELECT n, nullif(n, 2) FROM generate_series(1, $1::int) n"),
                bind("", "", "9"),
                describePortal(""),
                execute(""),
                describePortal("c"),
                sync());
        for (List<Integer> formats : List.of(List.of(BINARY), List.of(TEXT, BINARY))) {
            both.exchange(
                    parse("", "FETCH 2 FROM c"),
                    bind("", "", List.of(), List.of(), formats),
                    describePortal(""),
                    execute("", 1),
                    execute("c", 1),
                    execute(""),
                    sync());
        }
        both.exchange(execute("c"), closePortal("c"), sync());
        both.query("FETCH c");
    }

    @Test
    void portalCanBeFetchedFromAndLastsUntilAnEarlierSavepoint() {
        both.query("BEGIN");
        both.exchange(parse("s", "SELECT n FROM generate_series(1, 9) n"), bind("p", "s"), execute("p", 1), sync());
        both.query("FETCH 2 p", "MOVE p", "SAVEPOINT a");
        both.exchange(bind("q", "s"), sync());
        both.query("DECLARE p CURSOR FOR SELECT 1", "ROLLBACK TO a");
        both.exchange(execute("p", 2), execute("q"), sync());
    }

    @Test
    void preparedStatementsAreOneNamespace() {
        both.exchange(parse("wire", "SELECT $1::int + 1 AS n"), sync());
        both.query("PREPARE words (int) AS SELECT $1 * 2 AS n", "EXECUTE wire (1)", "PREPARE wire AS SELECT 1");
        both.exchange(bind("", "words", "4"), execute(""), sync());
        both.exchange(parse("", "EXECUTE words (5)"), bind("", ""), describePortal(""), execute(""), sync());
        both.query("SELECT name, from_sql FROM pg_prepared_statements ORDER BY name");
        both.agreeOn(client -> client.query("EXPLAIN EXECUTE words (1)").tags());
    }

    @Test
    void randomWalkMatchesPostgres() {
        List<String> ways = List.of("", "FORWARD", "BACKWARD", "ABSOLUTE", "RELATIVE");
        Random random = new Random(1);
        both.query("DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT n FROM generate_series(1, 6) n");
        for (int i = 0; i < 400; i++) {
            both.query("%s %s %d IN c"
                    .formatted(
                            random.nextBoolean() ? "FETCH" : "MOVE",
                            ways.get(random.nextInt(ways.size())),
                            random.nextInt(-8, 9)));
        }
    }
}
