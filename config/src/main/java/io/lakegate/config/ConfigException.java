package io.lakegate.config;

/** A configuration that cannot be used. The message is for the operator, and holds no secret. */
public final class ConfigException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public ConfigException(String message) {
        super(message);
    }
}
