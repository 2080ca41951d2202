package io.lakegate.gateway.check;

import io.lakegate.config.Storage;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the key to blame in the failure of a probe. DuckDB passes on a store's error code only as text. */
record StoreDiagnosis(String section, Storage.Remote store) {
    private static final Pattern STATUS = Pattern.compile("HTTP (\\d{3})");

    /** The step is secret, list, write, read or delete. */
    Fault of(String step, String message) {
        String said = summary(message);
        // A bucket may be called anything, so the URLs are no evidence.
        String evidence = said.replaceAll("\\w+://\\S*", "");
        Matcher found = STATUS.matcher(evidence);
        int status = found.find() ? Integer.parseInt(found.group(1)) : 0;
        if (step.equals("secret")) {
            return fault("secret_name", "the stored secret's type or scope does not cover " + store.url());
        }
        if (!step.equals("list")) {
            return fault("path", "no %s access to %s: %s".formatted(step, store.url(), said));
        }
        if (mentions(evidence, "NoSuchBucket", "ContainerNotFound") || status == 404) {
            String kind = store instanceof Storage.Azure ? "container" : "bucket";
            return fault("path", "the %s \"%s\" does not exist".formatted(kind, store.bucket()));
        }
        if (status == 407 || (status == 401 && store.httpProxy() != null)) {
            return fault("http_proxy", "bad login to the proxy: " + said);
        }
        if (mentions(evidence, "AuthorizationHeaderMalformed", "PermanentRedirect") || status == 301) {
            return fault("region", "the bucket is in another region: " + said);
        }
        if (mentions(evidence, "AccessDenied", "PermissionMismatch")) {
            return fault("path", "no access to list %s: %s".formatted(store.url(), said));
        }
        if (mentions(evidence, "Authoriz", "Authentic", "Base64", "Token", "connection string")
                || status == 401
                || status == 403) {
            return fault(loginKey(evidence), "bad login: " + said);
        }
        if (mentions(evidence, "SSL connect") && store instanceof Storage.S3) {
            return fault("use_ssl", "the endpoint does not speak TLS; set this to false if it is plain HTTP: " + said);
        }
        return status == 0 ? unreachable(said) : fault(hostKey(), "the store answers with an error: " + said);
    }

    Fault unreachable(String said) {
        return store.httpProxy() == null
                ? fault(hostKey(), "the host is unreachable: " + said)
                : fault("http_proxy", "the proxy, or the host behind it, is unreachable: " + said);
    }

    private String hostKey() {
        return switch (store) {
            case Storage.Azure azure -> azure.account() != null ? "account" : "connection_string";
            case Storage.S3 s3 -> s3.endpoint() == null && s3.accountId() != null ? "account_id" : "endpoint";
        };
    }

    private String loginKey(String evidence) {
        return switch (store) {
            case Storage.Azure azure when azure.account() != null && azure.connectionString() != null -> "shared_key";
            case Storage.Azure azure -> azure.connectionString() == null ? "provider" : "connection_string";
            case Storage.S3 s3 when !(s3.login() instanceof Storage.S3.Keys) -> "provider";
            case Storage.S3 _ when mentions(evidence, "InvalidAccessKeyId") -> "key_id";
            case Storage.S3 _ -> mentions(evidence, "Token") ? "session_token" : "secret";
        };
    }

    private Fault fault(String key, String reason) {
        boolean isStored = store.secret().stored() != null && !key.equals("path");
        return new Fault(section + "." + (isStored ? "secret_name" : key), reason);
    }

    private static boolean mentions(String text, String... words) {
        return Arrays.stream(words).anyMatch(text::contains);
    }

    /** What the store said, without DuckDB's advice, the statement, or a query string, which may be a signature. */
    private static String summary(String message) {
        return message.lines()
                .filter(line -> !line.isBlank())
                .takeWhile(line -> !line.startsWith("LINE ") && !line.startsWith("Authentication Failure"))
                .limit(2)
                .collect(Collectors.joining(", "))
                .replaceAll("\\?[^\\s']*|lakegate-check-[\\p{XDigit}-]{36}(?=/[*m]|')[^\\s']*", "");
    }
}
