package io.lakegate.config.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.config.ConfigException;
import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a PostgreSQL connection string into libpq's keywords. Errors never quote it, as it may hold a password. */
final class Dsn {
    private static final Pattern URI = Pattern.compile("postgres(?:ql)?://"
            + "(?:(?<user>[^:@/]*)(?::(?<password>[^@/]*))?@)?"
            + "(?:\\[(?<address>[^\\]]*)]|(?<host>[^:/?@]*))(?::(?<port>\\d*))?"
            + "(?:/(?<dbname>[^?@]*))?(?:\\?(?<query>.*))?");
    private static final Pattern PAIR = Pattern.compile(
            "\\s*+(\\w++)\\s*+=\\s*+(?:'((?:[^'\\\\]|\\\\.)*+)'|(?!')((?:[^\\s\\\\]|\\\\.)*+))\\s*+", Pattern.DOTALL);

    private Dsn() {}

    static Map<String, String> keywords(String dsn) {
        // DuckDB's ATTACH puts "postgres:" before either form.
        String text = dsn.strip().replaceFirst("^postgres:(?!//)", "");
        Map<String, String> keywords = text.matches("(?s)\\w+://.*") ? ofUri(text) : ofPairs(text);
        keywords.values().removeIf(String::isEmpty);
        return keywords;
    }

    private static Map<String, String> ofPairs(String text) {
        Map<String, String> keywords = new LinkedHashMap<>();
        Matcher pair = PAIR.matcher(text);
        for (int at = 0; at < text.length(); at = pair.end()) {
            if (!pair.region(at, text.length()).lookingAt()) {
                throw new ConfigException(
                        "expected keyword=value at character %d; put a value with spaces in single quotes"
                                .formatted(at + 1));
            }
            String value = pair.group(2) == null ? pair.group(3) : pair.group(2);
            keywords.put(pair.group(1), value.replaceAll("(?s)\\\\(.)", "$1"));
        }
        return keywords;
    }

    private static Map<String, String> ofUri(String text) {
        Matcher uri = URI.matcher(text);
        if (!uri.matches()) {
            throw new ConfigException("expected postgresql://user:password@host:port/database with one host,"
                    + " and with characters such as @ and / in the password percent-encoded");
        }
        Map<String, String> keywords = new LinkedHashMap<>();
        for (String part : new String[] {"user", "password", "address", "host", "port", "dbname"}) {
            if (uri.group(part) != null) {
                keywords.put(part.equals("address") ? "host" : part, decoded(uri.group(part)));
            }
        }
        String query = uri.group("query");
        if (query != null && !query.isEmpty()) {
            for (String parameter : query.split("&", -1)) {
                String[] sides = parameter.split("=", 2);
                if (sides.length != 2) {
                    throw new ConfigException("a parameter after the \"?\" has no \"=\"");
                }
                keywords.put(decoded(sides[0]), decoded(sides[1]));
            }
        }
        return keywords;
    }

    private static String decoded(String text) {
        if (text.contains("%00")) {
            throw new ConfigException("%00 is not allowed");
        }
        try {
            // Unlike a web form, libpq keeps a plus sign.
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw new ConfigException("a % is not followed by two hexadecimal digits; write %25 for the sign itself");
        }
    }
}
