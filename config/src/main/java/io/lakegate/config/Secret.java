package io.lakegate.config;

/** A password, key or token. It does not print, so a record that holds one can be logged. */
public record Secret(String reveal) {
    @Override
    public String toString() {
        return "***";
    }
}
