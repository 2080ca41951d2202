package io.lakegate.config;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The environment variables that a tenant's stores need. No other reaches a worker: it may be another's secret. */
public final class WorkerEnvironment {
    private static final List<String> CERTIFICATES = List.of("SSL_CERT_", "CURL_CA_");

    /** PATH is for the programs that a chain may run, such as az. */
    private static final List<String> AWS_CHAIN = List.of("AWS_", "PATH");

    private static final List<String> AZURE_CHAIN = List.of("AZURE_", "IDENTITY_", "MSI_", "PATH");

    private WorkerEnvironment() {}

    public static Map<String, String> of(TenantConfig tenant, Map<String, String> gateway) {
        Map<String, String> variables = new TreeMap<>();
        boolean hasAwsChain = false;
        for (Storage place : tenant.places().values()) {
            if (place instanceof Storage.Remote) {
                inherit(CERTIFICATES, gateway, variables);
            }
            if (place instanceof Storage.S3 store
                    && (store.login() instanceof Storage.S3.Chain
                            || store.secret().stored() != null)) {
                hasAwsChain = true;
                inherit(AWS_CHAIN, gateway, variables);
            }
            if (place instanceof Storage.Azure store && store.connectionString() == null) {
                inherit(AZURE_CHAIN, gateway, variables);
            }
        }
        if (!hasAwsChain) {
            variables.put("AWS_EC2_METADATA_DISABLED", "true");
        }
        gateway.forEach((name, value) -> {
            if (tenant.sandbox().environment().contains(name)) {
                variables.put(name, value);
            }
        });
        // The reader of Delta logs has an HTTP client of its own, which takes these from the environment alone.
        if (tenant.delta() instanceof Storage.Remote store && store.httpProxy() != null) {
            variables.put("HTTP_PROXY", store.httpProxy().reveal());
            variables.put("HTTPS_PROXY", store.httpProxy().reveal());
        }
        if (tenant.delta() instanceof Storage.Azure store) {
            store.setting("BlobEndpoint")
                    .filter(url -> url.matches(".*/devstoreaccount1/?"))
                    .ifPresent(url -> variables.put(
                            "AZURITE_BLOB_STORAGE_URL", url.substring(0, url.indexOf("/devstoreaccount1"))));
        }
        return variables;
    }

    private static void inherit(List<String> prefixes, Map<String, String> from, Map<String, String> into) {
        from.forEach((name, value) -> {
            if (prefixes.stream()
                    .anyMatch(prefix -> prefix.endsWith("_") ? name.startsWith(prefix) : name.equals(prefix))) {
                into.put(name, value);
            }
        });
    }
}
