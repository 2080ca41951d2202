package io.lakegate.config;

import java.util.Locale;

/** What a user may do in a tenant. Each role includes the ones before it. */
public enum Role {
    READ,
    WRITE,
    OWNER;

    /** The role as the configuration spells it. */
    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }
}
