package io.lakegate.worker.sql.declared;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A role as the lake records it. Its password is the gateway's to keep.
 *
 * @param id tells it from an earlier role of its name. Empty for a user of the configuration, of whom only the
 *     memberships are recorded
 * @param connectionLimit -1 for none
 * @param validUntil an instant as in ISO 8601, or {@link #FOREVER}
 * @param settings what its sessions start with, by the parameter's name
 */
public record RoleDefinition(
        String name,
        String id,
        Set<Flag> flags,
        int connectionLimit,
        @Nullable String validUntil,
        List<Membership> memberOf,
        Map<String, String> settings) {
    public static final String FOREVER = "infinity";

    public enum Flag {
        LOGIN,
        INHERIT,
        CREATEROLE,
        BYPASSRLS
    }

    public record Membership(String role, String grantor, boolean admin) {}

    public static RoleDefinition plain(String name, String id) {
        return new RoleDefinition(name, id, Set.of(Flag.INHERIT), -1, null, List.of(), Map.of());
    }

    public boolean has(Flag flag) {
        return flags.contains(flag);
    }

    public Optional<Instant> expiry() {
        return Optional.ofNullable(validUntil)
                .filter(text -> !text.equals(FOREVER))
                .map(Instant::parse);
    }

    public RoleDefinition with(Set<Flag> newFlags, int limit, @Nullable String until) {
        return new RoleDefinition(name, id, newFlags, limit, until, memberOf, settings);
    }

    public RoleDefinition withMemberships(List<Membership> changed) {
        return new RoleDefinition(name, id, flags, connectionLimit, validUntil, changed, settings);
    }

    public RoleDefinition withSettings(Map<String, String> changed) {
        return new RoleDefinition(name, id, flags, connectionLimit, validUntil, memberOf, changed);
    }

    RoleDefinition renaming(UnaryOperator<String> role) {
        List<Membership> renamed = memberOf.stream()
                .map(each -> new Membership(role.apply(each.role()), role.apply(each.grantor()), each.admin()))
                .toList();
        return new RoleDefinition(role.apply(name), id, flags, connectionLimit, validUntil, renamed, settings);
    }
}
