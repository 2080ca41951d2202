package io.lakegate.it.harness;

/** The kinds of catalog, each with its tenant in the {@link SharedGateway}. Made for {@code @EnumSource}. */
public enum Catalog {
    DUCKDB("on_duckdb"),
    POSTGRES("on_postgres");

    private final String tenant;

    Catalog(String tenant) {
        this.tenant = tenant;
    }

    public String tenant() {
        return tenant;
    }
}
