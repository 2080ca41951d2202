package io.lakegate.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An HTTP proxy. The user and the password are empty if it needs no login. */
public record Proxy(String address, String user, Secret password) {
    private static final Pattern FORM =
            Pattern.compile("(?i)(?:http://)?(?!\\w+://)(?:([^:@/]+)(?::(.*))?@)?([\\w.-]+(?::\\d{1,5})?)/?");

    public static Proxy parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            throw new ConfigException("expected http://host:port or http://user:password@host:port");
        }
        try {
            return new Proxy(
                    parts.group(3),
                    parts.group(1) == null ? "" : decoded(parts.group(1)),
                    new Secret(parts.group(2) == null ? "" : decoded(parts.group(2))));
        } catch (IllegalArgumentException e) {
            throw new ConfigException("a % is not followed by two hexadecimal digits; write %25 for the sign itself");
        }
    }

    /** With the login in it. */
    public String url() {
        return "http://" + (user.isEmpty() ? "" : encoded(user) + ":" + encoded(password.reveal()) + "@") + address;
    }

    private static String decoded(String text) {
        return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    }

    private static String encoded(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
