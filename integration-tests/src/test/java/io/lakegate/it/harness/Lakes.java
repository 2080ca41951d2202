package io.lakegate.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;

/**
 * A gateway with the three roles and with places for files, and a tenant on each catalog. These tests count and expire
 * snapshots, so they cannot share a lake with others.
 */
public final class Lakes {
    public static final Path INBOX = Scratch.directory();
    public static final Path OUTBOX = Scratch.directory();

    private static final Gateway GATEWAY = start();

    private Lakes() {}

    /** With no local copies, so that every read tries the lake's own scan. */
    private static Gateway start() {
        Gateway gateway = Gateway.start(
                """
                users:
                  olga: {password: p, tenants: {on_duckdb: owner, on_postgres: owner}}
                  "o'wen": {password: p, tenants: {on_duckdb: write, on_postgres: write}}
                  rita: {password: p, tenants: {on_duckdb: read, on_postgres: read}}
                tenants:
                  on_duckdb:
                    delta: {enabled: true}
                    cache: {size: 0}
                    files: [{type: local, path: "%s"}, {type: local, path: "%s", writable: true}]
                  on_postgres:
                    catalog: %s
                    delta: {enabled: true}
                    cache: {size: 0}
                """.formatted(INBOX, OUTBOX, Postgres.shared().freshDatabase().catalogYaml()));
        Cleanup.atExit(gateway::close);
        return gateway;
    }

    /** The owner's way into a new schema. */
    public static Endpoint fresh(Catalog catalog) {
        return GATEWAY.endpoint(catalog.tenant(), "olga", "p").freshSchema();
    }

    public static WireClient writer(Endpoint lake) {
        return lake.withLogin("o'wen", "p").wire();
    }

    public static WireClient reader(Endpoint lake) {
        return lake.withLogin("rita", "p").wire();
    }

    public static Path folder(Catalog catalog) {
        return GATEWAY.dataDirectory().resolve("tenants/" + catalog.tenant());
    }

    /** Runs the statements, and returns the id of the newest snapshot. */
    public static String after(WireClient client, String... statements) {
        for (String statement : statements) {
            client.query(statement).succeeded();
        }
        return client.query("SELECT max(snapshot_id) FROM lakegate.snapshots").value();
    }

    public static void assertRefused(WireClient client, String state, String... statements) {
        for (String statement : statements) {
            Reply reply = client.query(statement);
            assertThat(reply.all(Backend.ErrorResponse.class))
                    .as("%s gave %s", statement, reply)
                    .extracting(Backend.ErrorResponse::sqlState)
                    .containsExactly(state);
        }
    }
}
