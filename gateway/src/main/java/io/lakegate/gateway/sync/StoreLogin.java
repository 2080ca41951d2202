package io.lakegate.gateway.sync;

import io.lakegate.config.Secret;
import io.lakegate.config.Storage;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A storage section in OpenDAL's words. */
record StoreLogin(String service, Map<String, String> settings) {
    static StoreLogin of(Storage.Remote folder) throws IOException {
        refuseIf(folder.httpProxy() != null, "http_proxy; set HTTPS_PROXY in the gateway's environment");
        refuseIf(folder.secret().stored() != null, "a stored DuckDB secret; give the keys themselves");
        refuseIf(!folder.secret().parameters().isEmpty(), "secret_parameters, which only DuckDB understands");
        Map<String, String> settings = new HashMap<>(Map.of("root", "/" + folder.prefix()));
        return switch (folder) {
            case Storage.S3 store -> s3(store, settings);
            case Storage.Azure store -> azure(store, settings);
        };
    }

    private static StoreLogin s3(Storage.S3 store, Map<String, String> settings) throws IOException {
        boolean isAmazon = store.service() == Storage.S3.Service.S3;
        String region = Objects.requireNonNullElse(store.region(), isAmazon ? "us-east-1" : "auto");
        String usualHost = switch (store.service()) {
            case S3 -> "s3." + region + ".amazonaws.com";
            case R2 -> store.accountId() + ".r2.cloudflarestorage.com";
            case GCS -> "storage.googleapis.com";
        };
        settings.put("bucket", store.bucket());
        settings.put("region", region);
        settings.put(
                "endpoint",
                (store.useSsl() ? "https://" : "http://") + Objects.requireNonNullElse(store.endpoint(), usualHost));
        settings.put(
                "enable_virtual_host_style", String.valueOf(store.urlStyle().equals("vhost")));
        String isFixed = String.valueOf(!(store.login() instanceof Storage.S3.Chain));
        settings.put("disable_config_load", isFixed);
        settings.put("disable_ec2_metadata", isFixed);
        switch (store.login()) {
            case Storage.S3.Keys keys -> {
                reveal(settings, "access_key_id", keys.keyId());
                reveal(settings, "secret_access_key", keys.secret());
                reveal(settings, "session_token", keys.sessionToken());
            }
            case Storage.S3.Chain chain ->
                refuseIf(
                        chain.chain() != null || chain.profile() != null,
                        "chain or profile; set AWS_PROFILE in the gateway's environment");
            case Storage.S3.NoKeys _ -> settings.put("allow_anonymous", "true");
        }
        return new StoreLogin("s3", settings);
    }

    private static StoreLogin azure(Storage.Azure store, Map<String, String> settings) throws IOException {
        refuseIf(
                store.setting("AccountKey")
                        .or(() -> store.setting("SharedAccessSignature"))
                        .isEmpty(),
                "an Azure provider; give shared_key, or a connection_string with a key or a signature");
        // The long form of a URL is abfss://container@account.dfs.core.windows.net/.
        refuseIf(store.bucket().contains("."), "a URL that names the account; write az://container/folder/");
        settings.put("container", store.bucket());
        store.setting("AccountName").ifPresent(name -> settings.put("account_name", name));
        store.setting("AccountKey").ifPresent(key -> settings.put("account_key", key));
        store.setting("SharedAccessSignature").ifPresent(token -> settings.put("sas_token", token));
        settings.put(
                "endpoint",
                store.setting("BlobEndpoint")
                        .orElseGet(() -> "%s://%s.blob.%s"
                                .formatted(
                                        store.setting("DefaultEndpointsProtocol")
                                                .orElse("https"),
                                        settings.get("account_name"),
                                        store.setting("EndpointSuffix").orElse("core.windows.net"))));
        return new StoreLogin("azblob", settings);
    }

    private static void reveal(Map<String, String> settings, String key, @Nullable Secret secret) {
        if (secret != null) {
            settings.put(key, secret.reveal());
        }
    }

    private static void refuseIf(boolean isUsed, String what) throws IOException {
        if (isUsed) {
            throw new IOException("catalog.sync cannot use " + what);
        }
    }

    /** Leaves out the keys. */
    @Override
    public String toString() {
        return service;
    }
}
