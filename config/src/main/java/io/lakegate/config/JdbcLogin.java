package io.lakegate.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;

/** How the gateway and its workers reach a PostgreSQL catalog with pgjdbc. */
public final class JdbcLogin {
    /** The libpq keywords under pgjdbc's names. It has none for the keepalive intervals. */
    private static final Map<String, String> PROPERTIES = Map.of(
            "sslmode", "sslmode",
            "sslrootcert", "sslrootcert",
            "channel_binding", "channelBinding",
            "connect_timeout", "connectTimeout",
            "application_name", "ApplicationName",
            "options", "options");

    private JdbcLogin() {}

    /** It holds the password. */
    public static Secret url(Catalog.Postgres catalog) {
        Map<String, String> properties = new LinkedHashMap<>();
        properties.put("user", catalog.user());
        if (catalog.password() != null) {
            properties.put("password", catalog.password().reveal());
        }
        catalog.options().forEach((keyword, value) -> {
            if (PROPERTIES.containsKey(keyword)) {
                properties.put(PROPERTIES.get(keyword), value);
            }
        });
        properties.put("tcpKeepAlive", "true");
        // Even COMMIT would be a named statement, and behind PgBouncer the next client meets that name again.
        properties.put("prepareThreshold", "0");
        String host = catalog.host().contains(":") ? "[" + catalog.host() + "]" : catalog.host();
        StringJoiner url = new StringJoiner(
                "&", "jdbc:postgresql://" + host + ":" + catalog.port() + "/" + encoded(catalog.database()) + "?", "");
        properties.forEach((name, value) -> url.add(name + "=" + encoded(value)));
        return new Secret(url.toString());
    }

    private static String encoded(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
