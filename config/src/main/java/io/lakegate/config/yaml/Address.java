package io.lakegate.config.yaml;

import io.lakegate.config.Storage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;

/**
 * One spelling for each place, however it is reached: one place holds another if the other's text starts with its own.
 * Where two spellings may be one place, they are taken to be.
 */
record Address(String text) {
    static Address of(Storage storage) {
        return switch (storage) {
            case Storage.Local local -> of(local.path());
            case Storage.S3 store ->
                new Address("s3 %s %s/%s"
                        .formatted(server(store), store.bucket().toLowerCase(Locale.ROOT), store.prefix()));
            case Storage.Azure store -> of(store);
        };
    }

    boolean overlaps(Address other) {
        return text.startsWith(other.text) || other.text.startsWith(text);
    }

    /** Links are followed as far as the path exists. */
    static Address of(Path path) {
        for (Path existing = path; existing != null; existing = existing.getParent()) {
            try {
                Path real = existing.toRealPath().resolve(existing.relativize(path));
                return new Address(new Storage.Local(real).dataPath());
            } catch (IOException stillToBeMade) {
                // Its parent is tried.
            }
        }
        return new Address(path + "/");
    }

    private static String server(Storage.S3 store) {
        String usual = switch (store.service()) {
            case S3 -> "s3.amazonaws.com";
            case R2 -> store.accountId() + ".r2.cloudflarestorage.com";
            case GCS -> "storage.googleapis.com";
        };
        var passedOn = store.secret().parameters().get("endpoint");
        String endpoint = passedOn != null ? passedOn.reveal() : store.endpoint() != null ? store.endpoint() : usual;
        // A bucket's name is unique across all of Amazon's regions.
        return endpoint.toLowerCase(Locale.ROOT)
                .replaceFirst(":(80|443)$", "")
                .replaceFirst("\\.$", "")
                .replaceFirst("^(localhost|\\[::1])(?=:|$)", "127.0.0.1")
                .replaceFirst("^.*\\.amazonaws\\.com$", "amazonaws.com");
    }

    /** The forms are az://container/, az://account.blob.host/container/ and abfss://container@account.dfs.host/. */
    private static Address of(Storage.Azure store) {
        String authority = store.bucket().toLowerCase(Locale.ROOT);
        String host = authority.substring(authority.indexOf('@') + 1);
        if (!host.contains(".")) {
            String account = store.setting("AccountName")
                    .or(() -> store.setting("BlobEndpoint").map(url -> url.replaceAll("^\\w+://|\\..*", "")))
                    .orElse(String.valueOf(store.account()));
            return new Address("azure %s %s/%s".formatted(account, authority, store.prefix()));
        }
        String container = authority.contains("@") ? authority.substring(0, authority.indexOf('@')) + "/" : "";
        return new Address("azure %s %s%s".formatted(host.substring(0, host.indexOf('.')), container, store.prefix()));
    }
}
