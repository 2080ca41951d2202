package io.lakegate.config;

import static io.lakegate.config.SqlText.identifier;
import static io.lakegate.config.SqlText.literal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A tenant's logins, as DuckDB secrets. Each place has its own, which signs requests for that place alone. */
final class SecretStatements {
    private final Map<String, String> parameters = new LinkedHashMap<>();

    private SecretStatements() {}

    static List<Secret> of(TenantConfig tenant) {
        List<Secret> statements = new ArrayList<>();
        switch (tenant.catalog()) {
            case Catalog.File _ -> {}
            case Catalog.Postgres server -> statements.add(postgres(server));
            case Catalog.MotherDuck hosted ->
                statements.add(new Secret("SET GLOBAL motherduck_token = "
                        + literal(hosted.token().reveal())));
        }
        List<String> names = new ArrayList<>();
        tenant.places().forEach((key, place) -> {
            if (place instanceof Storage.Remote remote && remote.secret().stored() == null) {
                String suffix = "_" + key.replace("[", "_").replace("]", "");
                String name = Objects.requireNonNullElse(remote.secret().name(), "lakegate" + suffix);
                // Places that start from one connection have the same name.
                statements.add(store(remote, names.contains(name) ? name + suffix : name));
                names.add(name);
            }
        });
        return statements;
    }

    static String nameOf(Catalog.Postgres server) {
        return Objects.requireNonNullElse(server.secret().name(), "lakegate_catalog");
    }

    // DuckDB repeats an ATTACH string in errors and in duckdb_databases(), so the login is kept out of it.
    private static Secret postgres(Catalog.Postgres server) {
        SecretStatements secret = new SecretStatements()
                .text("host", server.host())
                .text("port", Integer.toString(server.port()))
                .text("dbname", server.database())
                .text("user", server.user())
                .hidden("password", server.password());
        server.options().forEach(secret::text);
        return secret.create(nameOf(server), "TYPE postgres", server.secret());
    }

    private static Secret store(Storage.Remote place, String name) {
        String scope = place.secret().scope();
        String scoped = ", SCOPE " + literal(scope != null && place.url().startsWith(scope) ? scope : place.url());
        return switch (place) {
            case Storage.S3 store -> {
                String provider = store.login() instanceof Storage.S3.Chain ? "credential_chain" : "config";
                yield s3(store)
                        .create(
                                name,
                                "TYPE " + store.service().key() + ", PROVIDER " + provider + scoped,
                                store.secret());
            }
            case Storage.Azure store ->
                new SecretStatements()
                        .hidden("connection_string", store.connectionString())
                        .text("account_name", store.account())
                        .text("chain", store.chain())
                        .proxy(store.httpProxy(), "proxy_user_name", "proxy_password")
                        .create(name, "TYPE azure, PROVIDER " + store.provider() + scoped, store.secret());
        };
    }

    private static SecretStatements s3(Storage.S3 store) {
        SecretStatements secret = new SecretStatements();
        // What a secret leaves out, DuckDB takes from the environment: a foreign token would spoil these keys.
        switch (store.login()) {
            case Storage.S3.Keys keys ->
                secret.hidden("key_id", keys.keyId())
                        .hidden("secret", keys.secret())
                        .text("session_token", "")
                        .hidden("session_token", keys.sessionToken());
            case Storage.S3.NoKeys _ -> secret.text("session_token", "");
            case Storage.S3.Chain chain ->
                secret.text("chain", chain.chain())
                        .text("profile", chain.profile())
                        .text("refresh", "auto");
        }
        secret.text("region", store.region()).text("endpoint", store.endpoint()).text("url_style", store.urlStyle());
        if (store.region() == null && !(store.login() instanceof Storage.S3.Chain)) {
            secret.text("region", store.service() == Storage.S3.Service.R2 ? "auto" : "us-east-1");
        }
        secret.parameters.put("use_ssl", Boolean.toString(store.useSsl()));
        return secret.text("account_id", store.endpoint() == null ? store.accountId() : null)
                .proxy(store.httpProxy(), "http_proxy_username", "http_proxy_password");
    }

    private SecretStatements proxy(@Nullable Secret url, String userKey, String passwordKey) {
        if (url != null) {
            Proxy proxy = Proxy.parse(url.reveal());
            text("http_proxy", "http://" + proxy.address());
            if (!proxy.user().isEmpty()) {
                text(userKey, proxy.user()).hidden(passwordKey, proxy.password());
            }
        }
        return this;
    }

    private SecretStatements text(String name, @Nullable String value) {
        if (value != null) {
            parameters.put(name, literal(value));
        }
        return this;
    }

    private SecretStatements hidden(String name, @Nullable Secret value) {
        return text(name, value == null ? null : value.reveal());
    }

    private Secret create(String name, String kind, SecretOptions options) {
        options.parameters().forEach(this::hidden);
        StringJoiner text =
                new StringJoiner(", ", "CREATE OR REPLACE SECRET " + identifier(name) + " (", ")").add(kind);
        parameters.forEach((parameter, value) -> text.add(identifier(parameter) + " " + value));
        return new Secret(text.toString());
    }
}
