package io.lakegate.it.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;

/** A gateway whose PostgreSQL catalog and S3 store are each behind a {@link DelayingRelay}. */
public final class DistantLake implements AutoCloseable {
    /** What has gone through the relays. */
    public record Traffic(long trips, long requests, long connections) {}

    private final S3Server s3 = S3Server.shared();
    private final String bucket = s3.freshBucket();
    private final String password = UUID.randomUUID().toString();
    private final DelayingRelay catalog;
    private final DelayingRelay store;
    private final Gateway gateway;

    /** @param near an empty database, for the catalog */
    public DistantLake(Endpoint near, Duration toCatalog, Duration toStore) throws IOException {
        catalog = new DelayingRelay(near.port(), toCatalog);
        store = new DelayingRelay(s3.port(), toStore);
        Endpoint far = new Endpoint(near.host(), catalog.port(), near.database(), near.user(), near.password());
        String login = s3.yaml().replace(s3.endpoint(), "127.0.0.1:" + store.port());
        gateway = Gateway.start("""
                users: {far: {password: "%s", tenants: {far: owner}}}
                tenants:
                  far:
                    catalog: %s
                    storage: {type: s3, path: "s3://%s/lake/", %s}
                    delta: {enabled: true, path: "s3://%3$s/delta/"}
                """.formatted(password, far.catalogYaml(), bucket, login));
    }

    public Endpoint endpoint() {
        return gateway.endpoint("far", "far", password);
    }

    /** Gives the Delta table of this name a commit that adds the ids from 1 to {@code rows}, in its column {@code id}. */
    public void commitToDelta(String table, int version, int rows) throws IOException, SQLException {
        Path data = Scratch.directory().resolve("part-%d.parquet".formatted(version));
        try (Connection duck = PlainDuckDb.open()) {
            Jdbc.execute(duck, "COPY (FROM generate_series(1, %d) AS _(id)) TO '%s'".formatted(rows, data));
        }
        String creation = """
                {"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}}
                {"metaData": {"id": "%s", "format": {"provider": "parquet", "options": {}}, "partitionColumns": [], \
                "configuration": {}, "schemaString": "%s"}}
                """.formatted(UUID.randomUUID(), """
                {"type": "struct", "fields": [{"name": "id", "type": "long", "nullable": true, "metadata": {}}]}""".replace("\"", "\\\""));
        String addition = """
                {"add": {"path": "%s", "partitionValues": {}, "size": %d, "modificationTime": 0, "dataChange": true}}
                """.formatted(data.getFileName(), Files.size(data));
        s3.put(bucket, "delta/%s/%s".formatted(table, data.getFileName()), data);
        s3.put(
                bucket,
                "delta/%s/_delta_log/%020d.json".formatted(table, version),
                Scratch.file("commit.json", (version == 0 ? creation : "") + addition));
    }

    /** It includes what the gateway and its worker do in the background meanwhile. */
    public Traffic during(Unchecked.Action work) {
        Traffic before = new Traffic(catalog.trips(), store.trips(), store.connections());
        Unchecked.run(work);
        return new Traffic(
                catalog.trips() - before.trips(),
                store.trips() - before.requests(),
                store.connections() - before.connections());
    }

    @Override
    public void close() throws IOException {
        gateway.close();
        catalog.close();
        store.close();
    }
}
