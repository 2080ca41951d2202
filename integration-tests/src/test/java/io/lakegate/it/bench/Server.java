package io.lakegate.it.bench;

import io.lakegate.it.harness.Backend;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Frontend;
import io.lakegate.it.harness.WireClient;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** A contender that speaks the PostgreSQL protocol. */
record Server(String name, Endpoint endpoint, boolean tls) {
    static final String LAKEGATE = "Lakegate";
    static final String POSTGRES = "PostgreSQL";

    /** Empty if the URL is not one that we understand in full. It may hold a password, so no error repeats it. */
    static Optional<Server> peer(String url) {
        URI uri;
        try {
            uri = new URI(url);
        } catch (URISyntaxException malformed) {
            return Optional.empty();
        }
        String query = Objects.requireNonNullElse(uri.getQuery(), "sslmode=disable");
        if (!Set.of("postgres", "postgresql").contains("" + uri.getScheme())
                || !Set.of("sslmode=disable", "sslmode=require").contains(query)
                || uri.getUserInfo() == null
                || uri.getPath().length() < 2) {
            return Optional.empty();
        }
        String[] login = uri.getUserInfo().split(":", 2);
        String password = login.length == 2 ? login[1] : Objects.requireNonNullElse(System.getenv("PGPASSWORD"), "");
        int port = uri.getPort() < 0 ? 5432 : uri.getPort();
        var endpoint = new Endpoint(uri.getHost(), port, uri.getPath().substring(1), login[0], password);
        return Optional.of(new Server(endpoint.toString(), endpoint, query.endsWith("require")));
    }

    WireClient connect() {
        WireClient client = WireClient.open(endpoint);
        if (tls) {
            client.startTls();
        }
        client.login().succeeded();
        return client;
    }

    Connection jdbc() throws SQLException {
        return endpoint.jdbc(Map.of("sslmode", tls ? "require" : "disable"));
    }

    /** Sends a CSV file this many times in one COPY, and returns the count in its tag. */
    long copy(String table, Path file, int times) throws IOException {
        return copy(table, "csv", file, times);
    }

    long copy(String table, String format, Path file, int times) throws IOException {
        try (WireClient client = connect()) {
            client.send(Frontend.query("COPY " + table + " FROM STDIN (FORMAT " + format + ")"))
                    .readUntil(next -> next instanceof Backend.CopyInResponse || next instanceof Backend.ReadyForQuery)
                    .succeeded();
            for (int sent = 0; sent < times; sent++) {
                try (InputStream data = Files.newInputStream(file)) {
                    for (byte[] piece = data.readNBytes(1 << 16); piece.length > 0; piece = data.readNBytes(1 << 16)) {
                        client.send(Frontend.copyData(piece));
                    }
                }
            }
            String tag = client.exchange(Frontend.copyDone()).succeeded().tags().getFirst();
            return Long.parseLong(tag.substring("COPY ".length()));
        }
    }

    /** The only row of a query, as {@code a|b}. */
    String row(String query) {
        try (WireClient client = connect()) {
            return client.query(query).lines().getFirst();
        }
    }

    void execute(String sql) {
        try (WireClient client = connect()) {
            client.query(sql).succeeded();
        }
    }
}
