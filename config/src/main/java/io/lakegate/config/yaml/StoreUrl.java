package io.lakegate.config.yaml;

import io.lakegate.config.ConfigException;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The URL of a folder in an object store. Errors never quote it, as people put keys into URLs. */
final class StoreUrl {
    private static final Pattern URL = Pattern.compile("(?s)(\\w+)://([^/]*)(.*)");
    private static final Map<String, String> TYPES = Map.of(
            "s3", "s3", "s3a", "s3", "s3n", "s3", "r2", "r2", "gs", "gcs", "gcs", "gcs", "az", "azure", "azure",
            "azure", "abfss", "azure");
    private static final Map<String, String> SCHEMES = Map.of("s3", "s3", "r2", "r2", "gcs", "gs", "azure", "az");

    private StoreUrl() {}

    /** The type of storage that a path belongs to. */
    static String type(String path) {
        Matcher parts = URL.matcher(path);
        if (!parts.matches()) {
            return "local";
        }
        String type = TYPES.get(parts.group(1).toLowerCase(Locale.ROOT));
        if (type == null) {
            throw Values.wrong(parts.group(1) + "://", "one of: s3://, r2://, gs://, az://, abfss://");
        }
        return type;
    }

    /** The URL with its scheme in lower case and one final slash. */
    static String folder(String path, String type) {
        Matcher parts = URL.matcher(path);
        if (!parts.matches() || !type(path).equals(type)) {
            throw new ConfigException(
                    "the type is %s, so expected a URL such as %s://bucket/folder/".formatted(type, SCHEMES.get(type)));
        }
        if (!parts.group(2).matches(type.equals("azure") ? "[\\w$.-]+(@[\\w.-]+)?" : "[\\w.-]+")) {
            throw new ConfigException("expected a bucket's name after the //; a host and port go in \"endpoint\"");
        }
        String folder = parts.group(3).replaceFirst("/+$", "") + "/";
        // Some stores and clients resolve these and others do not, so two paths could be one place unseen.
        if (folder.contains("//") || folder.contains("/./") || folder.contains("/../")) {
            throw new ConfigException("a folder's name in a URL cannot be empty, . or ..");
        }
        if (folder.chars().anyMatch(letter -> "?*[#\\".indexOf(letter) >= 0)) {
            throw new ConfigException("a URL here cannot hold ?, *, [, # or \\, which DuckDB gives a meaning");
        }
        return parts.group(1).toLowerCase(Locale.ROOT) + "://" + parts.group(2) + folder;
    }
}
