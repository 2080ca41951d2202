package io.lakegate.it.bench;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.WireClient;
import java.net.URI;
import java.net.URISyntaxException;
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

    void execute(String sql) {
        try (WireClient client = connect()) {
            client.query(sql).succeeded();
        }
    }
}
