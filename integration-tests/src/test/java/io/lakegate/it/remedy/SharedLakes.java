package io.lakegate.it.remedy;

import io.lakegate.it.harness.Cleanup;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Jdbc;
import io.lakegate.it.harness.PlainDuckDb;
import io.lakegate.it.harness.Postgres;
import io.lakegate.it.harness.S3Server;
import io.lakegate.it.harness.Scratch;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Lakes for the tests of deletes and upkeep. {@code file} and {@code lite} inline rows, and {@code sealed} is encrypted, on S3.
 * A plain DuckDB shares {@code server}, as another role, so Lakegate's does not own the tables that it makes.
 * They have no local copies, so that every read tries the lake's own scan.
 */
final class SharedLakes {
    static final Path FILES = Scratch.directory();

    static final Endpoint CATALOG = Postgres.shared().freshDatabase();
    static final String ROLE = "guest_of_" + CATALOG.database();

    private static final Gateway GATEWAY = start();

    private SharedLakes() {}

    private static Gateway start() {
        CATALOG.execute(
                "CREATE ROLE %s LOGIN PASSWORD 'p'".formatted(ROLE),
                "GRANT ALL ON DATABASE %s TO %s".formatted(CATALOG.database(), ROLE),
                "GRANT ALL ON SCHEMA public TO " + ROLE,
                "ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO " + ROLE);
        Gateway gateway = Gateway.start("""
                users: {u: {password: p, tenants: {file: owner, lite: owner, server: owner, sealed: owner}}}
                tenants:
                  file: {cache: {size: 0}, lake: {data_inlining_row_limit: 10}, files: [{path: "%s", writable: true}]}
                  lite: {cache: {size: 0}, catalog: {type: sqlite}, lake: {data_inlining_row_limit: 10}}
                  server: {cache: {size: 0}, catalog: %s}
                  sealed: {cache: {size: 0}, lake: {attach_options: {encrypted: true}}, storage: {type: s3, path: "s3://%s/lake/", %s}}
                """.formatted(
                        FILES,
                        CATALOG.withLogin(ROLE, "p").catalogYaml(),
                        S3Server.shared().freshBucket(),
                        S3Server.shared().yaml()));
        Cleanup.atExit(gateway::close);
        return gateway;
    }

    static Endpoint fresh(String tenant) {
        return GATEWAY.endpoint(tenant, "u", "p").freshSchema();
    }

    /** A plain DuckDB in the same schema of {@code server}. */
    static Connection beside(Endpoint lake) throws SQLException {
        Connection duck = PlainDuckDb.openLake(CATALOG);
        Jdbc.execute(duck, "USE lake." + lake.schema());
        return duck;
    }

    /** A plain DuckDB with a new lake of its own, which inlines up to this many rows. */
    static Connection alone(int inlined) throws SQLException {
        return PlainDuckDb.attach(
                Scratch.directory().resolve("lake.db").toString(), "DATA_INLINING_ROW_LIMIT " + inlined);
    }

    /** The same with its catalog in PostgreSQL, and DuckLake's own limit. */
    static Connection aloneOnPostgres() throws SQLException {
        return PlainDuckDb.attach(
                PlainDuckDb.target(Postgres.shared().freshDatabase()),
                "DATA_PATH '%s/'".formatted(Scratch.directory()));
    }

    static String newest(Connection duck) throws SQLException {
        return Jdbc.lines(duck, "SELECT max(snapshot_id) FROM snapshots()").getFirst();
    }

    /** A call of one of DuckLake's functions for the table {@code t}. */
    static String call(Endpoint lake, String function, String arguments) {
        return "CALL ducklake_%s('%s', 't', %sschema => '%s')"
                .formatted(function, lake.database(), arguments.isEmpty() ? "" : arguments + ", ", lake.schema());
    }
}
