package io.lakegate.config;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A password, key or token. It does not print, so a record that holds one can be logged. */
public final class Secret {
    private final Supplier<String> source;

    public Secret(String value) {
        this.source = () -> value;
    }

    /** A value that can change, such as a token in a file that something else renews. */
    public Secret(Supplier<String> source) {
        this.source = source;
    }

    /** The value as it is now. */
    public String reveal() {
        return source.get();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Secret secret && reveal().equals(secret.reveal());
    }

    @Override
    public int hashCode() {
        return 0; // The value can change while the secret is a key.
    }

    @Override
    public String toString() {
        return "***";
    }
}
