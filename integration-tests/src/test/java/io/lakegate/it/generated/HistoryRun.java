package io.lakegate.it.generated;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Plays one history on Lakegate and on PostgreSQL, from empty schemas, and compares each answer. */
final class HistoryRun implements AutoCloseable {
    static final List<String> SCHEMAS = List.of("here", "there");

    private static final String COLUMNS = """
            SELECT relname, attname, format_type(atttypid, atttypmod) FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
            WHERE c.oid = coalesce(to_regclass('t'), to_regclass('u')) AND attnum > 1 AND NOT attisdropped
            ORDER BY attnum""";

    interface PlainLake {
        Connection attach() throws SQLException;
    }

    /** @param kind stays the same while a history is made shorter */
    record Difference(String kind, String detail) {}

    private final WireClient postgres;
    private final WireClient lakegate;
    private final PlainLake plainLake;
    private final Map<Event.Mark, String> snapshots = new HashMap<>();
    private final List<String> refusals = new ArrayList<>();
    private Connection plain;
    private char status = 'I';

    HistoryRun(Endpoint oracle, Endpoint lake, PlainLake plainLake) {
        postgres = oracle.wire();
        lakegate = lake.wire();
        this.plainLake = plainLake;
        for (WireClient server : List.of(postgres, lakegate)) {
            server.query("DROP SCHEMA IF EXISTS here, there CASCADE").succeeded();
            server.query("CREATE SCHEMA here; CREATE SCHEMA there; SET search_path = here, there; SET TimeZone = 'UTC'")
                    .succeeded();
        }
    }

    /** As in ReadyForQuery. */
    char status() {
        return status;
    }

    /** The statements that Lakegate said it does not support. PostgreSQL has not run them either. */
    List<String> refusals() {
        return refusals;
    }

    /** As PostgreSQL has it. Empty if its creation was rolled back. */
    Optional<HistoryGenerator.Table> table() {
        List<List<String>> rows = postgres.query(COLUMNS).rows();
        return rows.stream()
                .findFirst()
                .map(first -> new HistoryGenerator.Table(
                        first.getFirst(),
                        rows.stream()
                                .map(row -> new HistoryGenerator.Column(row.get(1), ColumnType.named(row.get(2))))
                                .toList()));
    }

    Optional<Difference> play(Event event) {
        return switch (event) {
            case Event.Both(String sql) -> both(server -> server.query(sql));
            case Event.Copy(String sql, String rows) ->
                both(server -> server.copyIn(sql, rows.getBytes(StandardCharsets.UTF_8)));
            case Event.LakeOnly(String sql) -> lakeOnly(sql);
            case Event.Mark mark -> {
                mark(mark);
                yield Optional.empty();
            }
            case Event.Past past -> status == 'I' && snapshots.containsKey(past.mark()) ? past(past) : Optional.empty();
            case Event.Plain(String query) -> status == 'I' ? plain(query) : Optional.empty();
        };
    }

    private Optional<Difference> both(Function<WireClient, Reply> statement) {
        Reply actual = statement.apply(lakegate);
        if (state(actual).equals("0A000")) {
            return refused(actual);
        }
        Reply expected = statement.apply(postgres);
        status = expected.status();
        return compare(expected, actual);
    }

    /** A shortened history may name what is not there, or ask for upkeep in a block. */
    private Optional<Difference> lakeOnly(String sql) {
        Reply actual = lakegate.query(sql);
        String state = state(actual);
        if (state.isEmpty()) {
            return Optional.empty();
        }
        return state.matches("0A000|25...|42...")
                ? refused(actual)
                : Optional.of(new Difference("error " + state, actual.toString()));
    }

    private Optional<Difference> refused(Reply refusal) {
        refusals.add(refusal.error().toString());
        status = postgres.query("SELECT 1 / 0").status();
        return Optional.empty();
    }

    private void mark(Event.Mark mark) {
        String copy = "CREATE TABLE past%d AS TABLE %s".formatted(mark.number(), mark.table());
        if (status == 'I' && state(postgres.query(copy)).isEmpty()) {
            snapshots.put(
                    mark,
                    lakegate.query("SELECT max(snapshot_id) FROM lakegate.snapshots")
                            .value());
        }
    }

    private Optional<Difference> past(Event.Past past) {
        Event.Mark mark = past.mark();
        Reply expected = postgres.query(past.query().replace(Event.Past.TABLE, "past" + mark.number()));
        String then = "%s AT (VERSION => %s)".formatted(mark.table(), snapshots.get(mark));
        return compare(expected, lakegate.query(past.query().replace(Event.Past.TABLE, then)));
    }

    /** The lake is attached once, so these come last in a history. */
    private Optional<Difference> plain(String query) {
        Reply expected = postgres.query(query);
        if (!state(expected).isEmpty()) {
            return Optional.empty();
        }
        List<String> ids = new ArrayList<>();
        try {
            if (plain == null) {
                plain = plainLake.attach();
            }
            try (Statement statement = plain.createStatement()) {
                statement.execute("SET search_path = 'lake.here,lake.there'");
                try (ResultSet rows = statement.executeQuery(query)) {
                    while (rows.next()) {
                        ids.add(rows.getString(1));
                    }
                }
            }
        } catch (SQLException e) {
            return Optional.of(new Difference("error in a plain DuckDB", e.getMessage()));
        }
        return differ("rows in a plain DuckDB", expected.lines(), ids);
    }

    /** A statement with two faults may fail for either, so errors differ only if Lakegate's is not about the data. */
    private static Optional<Difference> compare(Reply expected, Reply actual) {
        String state = state(actual);
        if (state.isEmpty() && state(expected).isEmpty()) {
            return differ("rows", answer(expected), answer(actual));
        }
        boolean alike = state.equals(state(expected)) || (!state(expected).isEmpty() && state.matches("(22|23|42)..."));
        return alike
                ? Optional.empty()
                : Optional.of(new Difference(
                        "error %s for %s".formatted(state, state(expected)),
                        "PostgreSQL: %.600s\nLakegate: %.900s".formatted(expected, actual)));
    }

    private static Optional<Difference> differ(String kind, List<String> expected, List<String> actual) {
        int same = 0;
        while (same < Math.min(expected.size(), actual.size())
                && expected.get(same).equals(actual.get(same))) {
            same++;
        }
        return expected.equals(actual)
                ? Optional.empty()
                : Optional.of(new Difference(
                        kind,
                        "after %d equal lines\nPostgreSQL: %.600s\nThe lake: %.600s"
                                .formatted(
                                        same,
                                        expected.subList(same, expected.size()),
                                        actual.subList(same, actual.size()))));
    }

    /** The two zeros of a float are equal, so min and max may give either. Parquet's dictionaries also keep just one. */
    private static List<String> answer(Reply reply) {
        List<String> lines = new ArrayList<>(reply.lines());
        lines.replaceAll(line -> line.replaceAll("\\|-0(?=\\||$)", "|0"));
        lines.addAll(reply.tags());
        return lines;
    }

    /** Empty for success. */
    private static String state(Reply reply) {
        return reply.all(Backend.ErrorResponse.class).stream()
                .map(Backend.ErrorResponse::sqlState)
                .findFirst()
                .orElse(reply.messages().contains(Backend.Signal.DISCONNECTED) ? "lost" : "");
    }

    @Override
    public void close() throws SQLException {
        postgres.close();
        lakegate.close();
        if (plain != null) {
            plain.close();
        }
    }
}
