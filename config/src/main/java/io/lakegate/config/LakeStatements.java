package io.lakegate.config;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** What DuckDB must be told in order to open a tenant's lake. */
public final class LakeStatements {
    /** The name under which DuckDB knows the Delta tables. */
    public static final String DELTA_CATALOG = "delta";

    /** Every extension that some tenant may need. */
    public static final List<String> ALL_EXTENSIONS = List.of("ducklake", "postgres_scanner", "delta");

    private static final String CATALOG_SECRET = "lakegate_catalog";

    private LakeStatements() {}

    /** Each takes time and memory to load, so a tenant gets only those that it uses. */
    public static List<String> extensions(TenantConfig tenant) {
        List<String> names = new ArrayList<>(List.of("ducklake"));
        if (tenant.catalog() instanceof Catalog.Postgres) {
            names.add("postgres_scanner");
        }
        if (tenant.deltaPath() != null) {
            names.add("delta");
        }
        return names;
    }

    /** The CREATE SECRET statements that {@link #attach} relies on. */
    public static List<Secret> secrets(TenantConfig tenant) {
        return switch (tenant.catalog()) {
            case Catalog.DuckDb _ -> List.of();
            case Catalog.Postgres server -> List.of(login(server));
        };
    }

    // DuckDB repeats an ATTACH string in errors and in duckdb_databases(), so the login is kept out of it.
    private static Secret login(Catalog.Postgres server) {
        Map<String, String> keywords = new LinkedHashMap<>();
        keywords.put("host", server.host());
        keywords.put("port", Integer.toString(server.port()));
        keywords.put("dbname", server.database());
        keywords.put("user", server.user());
        if (server.password() != null) {
            keywords.put("password", server.password().reveal());
        }
        keywords.putAll(server.options());
        StringJoiner text = new StringJoiner(", ", "CREATE SECRET " + CATALOG_SECRET + " (TYPE postgres, ", ")");
        keywords.forEach((keyword, value) -> text.add(identifier(keyword) + " " + literal(value)));
        return new Secret(text.toString());
    }

    /** Attaches the lake. Only with {@code create} may it make a new one where the catalog holds none. */
    public static String attach(TenantConfig tenant, boolean create) {
        List<String> options = new ArrayList<>();
        options.add("DATA_PATH " + literal(tenant.storage().dataPath()));
        if (tenant.lake().movable()) {
            options.add("OVERRIDE_DATA_PATH true");
        }
        options.add("CREATE_IF_NOT_EXISTS " + create);
        options.add("DATA_INLINING_ROW_LIMIT " + tenant.lake().dataInliningRowLimit());
        String target = switch (tenant.catalog()) {
            case Catalog.DuckDb file -> "duckdb:" + file.path();
            case Catalog.Postgres server -> {
                options.add("META_SECRET " + literal(CATALOG_SECRET));
                options.add("METADATA_SCHEMA " + literal(server.schema()));
                yield "postgres:";
            }
        };
        return "ATTACH %s AS %s (%s)"
                .formatted(
                        literal("ducklake:" + target), identifier(tenant.lake().alias()), String.join(", ", options));
    }
}
