package io.lakegate.it.harness;

import java.nio.file.Path;

/** The gateway that tests share, with a tenant on each {@link Catalog}. Do not stop it or its workers. */
public final class SharedGateway {
    public static final String USER = "tester";
    public static final String PASSWORD = "tester's password";

    private static Gateway gateway;

    private SharedGateway() {}

    public static synchronized Gateway get() {
        if (gateway == null) {
            gateway = Gateway.configured(configuration(Postgres.shared().freshDatabase()))
                    .optimized()
                    .start();
            Cleanup.atExit(gateway::close);
        }
        return gateway;
    }

    /** The owner's way into the tenant on a DuckDB file. */
    public static Endpoint endpoint() {
        return endpoint(Catalog.DUCKDB);
    }

    public static Endpoint endpoint(Catalog catalog) {
        return get().endpoint(catalog.tenant(), USER, PASSWORD);
    }

    public static Endpoint freshSchema() {
        return freshSchema(Catalog.DUCKDB);
    }

    /** A way in whose search path is a new, empty schema. */
    public static Endpoint freshSchema(Catalog catalog) {
        return endpoint(catalog).freshSchema();
    }

    /** Where the tenant looks for Delta tables, one in each folder. */
    public static Path deltaDirectory(Catalog catalog) {
        return get().dataDirectory().resolve("tenants/" + catalog.tenant() + "/delta");
    }

    /** Its configuration, for a test that needs the same tenants in a gateway of its own. */
    public static String configuration(Endpoint catalogDatabase) {
        return """
                users:
                  %s: {password: "%s", tenants: {on_duckdb: owner, on_postgres: owner}, admin: true}
                tenants:
                  on_duckdb:
                    delta: {enabled: true}
                  on_postgres:
                    catalog: %s
                    delta: {enabled: true}
                """.formatted(USER, PASSWORD, catalogDatabase.catalogYaml());
    }
}
