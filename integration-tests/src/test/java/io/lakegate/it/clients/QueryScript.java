package io.lakegate.it.clients;

import static java.util.stream.Collectors.joining;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.Reply;
import io.lakegate.it.harness.WireClient;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Sends a file of the folder "queries" by the extended protocol. A statement ends with a line that ends in a semicolon,
 * and a line {@code == name} starts a step. These lines may come before a statement:
 *
 * <ul>
 *   <li>{@code -- with: 1, 'a'} is a select list that gives its parameters.
 *   <li>{@code -- shape} leaves its rows out, where they describe the server itself.
 *   <li>{@code -- binary} asks for binary results.
 *   <li>{@code -- origins} also shows the table and column that each result column comes from.
 * </ul>
 */
final class QueryScript {
    private static final String PARAMETERS = "-- with: ";
    private static final int OID = 26;
    private static final int XID = 28;
    private static final long FIRST_USER_OID = 16_384;

    private final Endpoint server;
    private final WireClient client;
    private final List<String> transcript = new ArrayList<>();

    private QueryScript(Endpoint server, WireClient client) {
        this.server = server;
        this.client = client;
    }

    static String run(Endpoint server, String name) {
        server.execute(read("shop"));
        try (WireClient client = server.wire()) {
            return new QueryScript(server, client).send(read(name));
        }
    }

    private static String read(String name) {
        return Tools.read(Tools.SCRIPTS.resolve("queries").resolve(name + ".sql"));
    }

    private String send(String script) {
        List<String> statement = new ArrayList<>();
        for (String line : script.lines().filter(line -> !line.isBlank()).toList()) {
            (line.startsWith("== ") ? transcript : statement).add(line);
            if (line.endsWith(";")) {
                send(statement);
                statement.clear();
            }
        }
        return String.join("\n", transcript);
    }

    private void send(List<String> lines) {
        String sql = String.join("\n", lines);
        String[] values = lines.stream()
                .filter(line -> line.startsWith(PARAMETERS))
                .flatMap(line ->
                        client.query("SELECT " + line.substring(PARAMETERS.length())).rows().getFirst().stream())
                .toArray(String[]::new);
        Reply reply = lines.contains("-- binary") ? binary(sql) : client.extended(sql, values);
        transcript.add(lines.stream()
                .filter(line -> !line.startsWith("--"))
                .findFirst()
                .orElseThrow());
        // With the server's address, so that two failures do not pass for agreement.
        reply.all(Backend.ErrorResponse.class).forEach(error -> transcript.add(server + " answered " + error));
        if (!reply.all(Backend.RowDescription.class).isEmpty()) {
            List<Backend.Field> fields = reply.fields();
            transcript.add(fields.stream()
                    .map(field -> field.name() + ":" + field.oid())
                    .collect(joining(" ")));
            if (lines.contains("-- origins")) {
                transcript.add(fields.stream().map(this::origin).collect(joining(" ")));
            }
        }
        if (!lines.contains("-- shape")) {
            var rows = reply.all(Backend.DataRow.class).stream().map(row -> line(row, reply.fields()));
            boolean ordered = lines.getLast().toLowerCase(Locale.ROOT).contains("order by");
            transcript.addAll((ordered ? rows : rows.sorted()).toList());
            transcript.addAll(reply.tags());
        }
    }

    private Reply binary(String sql) {
        return client.exchange(
                Frontend.parse("", sql),
                Frontend.bind("", "", List.of(), List.of(), List.of(Frontend.BINARY)),
                Frontend.describePortal(""),
                Frontend.execute(""),
                Frontend.sync());
    }

    private String origin(Backend.Field field) {
        return client.query("SELECT %d::oid::regclass".formatted(field.tableOid()))
                        .value() + "." + field.columnNumber();
    }

    private static String line(Backend.DataRow row, List<Backend.Field> fields) {
        return IntStream.range(0, fields.size())
                .mapToObj(i -> fields.get(i).format() == Frontend.BINARY
                                && row.values().get(i) != null
                        ? HexFormat.of().formatHex(row.values().get(i))
                        : cell(row.texts().get(i), fields.get(i).oid()))
                .collect(joining("|"));
    }

    /** Each server numbers its objects and transactions in its own way. */
    private static String cell(String text, int type) {
        if (text == null) {
            return "NULL";
        }
        return type == XID || (type == OID && Long.parseLong(text) >= FIRST_USER_OID) ? "#" : text;
    }
}
