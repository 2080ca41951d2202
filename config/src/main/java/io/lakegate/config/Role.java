package io.lakegate.config;

import java.util.Locale;

/** What a user may do in a tenant. Each role includes the ones before it. */
public enum Role {
    MEMBER,
    READ,
    WRITE,
    OWNER;

    public static Role withKey(String key) {
        return valueOf(key.toUpperCase(Locale.ROOT));
    }

    public boolean includes(Role other) {
        return compareTo(other) >= 0;
    }

    /** The role as the configuration spells it. */
    public String key() {
        return name().toLowerCase(Locale.ROOT);
    }
}
