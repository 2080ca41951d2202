package io.lakegate.it.concurrency;

import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The connections that play scripts on one server: a watcher, and then the sessions a to d. Scripts reuse them. */
final class Cast implements AutoCloseable {
    static final int SIZE = 5;

    private final String name;
    private final Supplier<List<WireClient>> connector;
    private List<WireClient> clients = List.of();

    Cast(String name, Supplier<List<WireClient>> connector) {
        this.name = name;
        this.connector = connector;
    }

    static Cast at(String name, Endpoint endpoint) {
        return new Cast(name, () -> Stream.generate(endpoint::wire).limit(SIZE).toList());
    }

    String name() {
        return name;
    }

    /** Sets the script up in a new schema. */
    void prepare(Script script) {
        if (clients.isEmpty()) {
            clients = connector.get();
        }
        String schema = Scratch.name("script");
        String path = "SET search_path = " + schema;
        watcher().query(path).succeeded();
        watcher()
                .query("CREATE SCHEMA %s; %s".formatted(schema, String.join("; ", script.setup())))
                .succeeded();
        for (char session : script.sessions()) {
            session(session).query("DISCARD ALL").succeeded();
            session(session).query(path).succeeded();
            script.each().forEach(sql -> session(session).query(sql).succeeded());
        }
    }

    WireClient watcher() {
        return clients.getFirst();
    }

    WireClient session(char session) {
        return clients.get(session - 'a' + 1);
    }

    int pid(char session) {
        return session(session).key().processId();
    }

    /** The next script connects anew. */
    @Override
    public void close() {
        clients.forEach(WireClient::cancel);
        clients.forEach(WireClient::close);
        clients = List.of();
    }
}
