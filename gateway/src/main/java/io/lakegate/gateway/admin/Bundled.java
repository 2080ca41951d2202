package io.lakegate.gateway.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Pattern;

/** The files in the jar that the admin port serves: the status page and the OpenAPI document. */
final class Bundled {
    /** The page may load its own files and ask its own gateway, and no string may become markup or a script. */
    static final String CONTENT_SECURITY_POLICY = "default-src 'none'; script-src 'self'; style-src 'self';"
            + " img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types 'none'";

    private static final Pattern ASSET = Pattern.compile("[a-z]+\\.(css|js|svg)");
    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "svg", "image/svg+xml",
            "json", "application/json");

    private Bundled() {}

    static Answer page() {
        return read("page/index.html");
    }

    static Answer asset(String name) {
        return ASSET.matcher(name).matches() ? read("page/assets/" + name) : absent();
    }

    static Answer openApi() {
        return read("openapi.json");
    }

    private static Answer read(String name) {
        String type = TYPES.get(name.substring(name.lastIndexOf('.') + 1));
        try (InputStream file = Bundled.class.getResourceAsStream(name)) {
            return file == null || type == null
                    ? absent()
                    : new Answer(HttpResponseStatus.OK, type, new String(file.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Answer absent() {
        return Answer.error(HttpResponseStatus.NOT_FOUND, "no such file");
    }
}
