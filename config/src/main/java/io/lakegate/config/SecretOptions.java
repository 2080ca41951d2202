package io.lakegate.config;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the operator says about the DuckDB secret itself.
 *
 * @param name null lets Lakegate choose
 * @param stored the file of an existing persistent secret, which is used instead of making one
 * @param scope null means the path that the secret is for
 * @param parameters further parameters of CREATE SECRET, by their names in lower case
 */
public record SecretOptions(
        @Nullable String name,
        @Nullable Path stored,
        @Nullable String scope,
        Map<String, Secret> parameters) {
    public static final SecretOptions NONE = new SecretOptions(null, null, null, Map.of());
}
