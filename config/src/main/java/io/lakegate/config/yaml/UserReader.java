package io.lakegate.config.yaml;

import io.lakegate.config.Config;
import io.lakegate.config.Oidc;
import io.lakegate.config.Role;
import io.lakegate.config.Secret;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads who may log in: the sections {@code users} and {@code auth}. */
final class UserReader {
    private UserReader() {}

    static Config.User user(Section users, String name, List<String> tenants) {
        if (name.isEmpty() || name.indexOf('\0') >= 0) {
            throw users.error(name, "a user's name cannot be empty or hold a zero character");
        }
        Section section = users.section(name).withKeys("password", "tenants", "admin", "max_connections", "limits");
        Map<String, Role> roles = roles(section.section("tenants"), tenants);
        List<Secret> passwords = required(section, "password", Secret::new);
        if (passwords.size() > 2) {
            throw section.error("password", "give one password, or two during a rotation");
        }
        Section limits = section.section("limits").withKeys("max_running", "statement_time");
        return new Config.User(
                name,
                passwords,
                roles,
                section.value("admin", Values::flag).orElse(false),
                section.value("max_connections", Values.atLeast(1)).orElse(Integer.MAX_VALUE),
                new Config.UserLimits(
                        limits.value("max_running", Values.atLeast(1)).orElse(Integer.MAX_VALUE),
                        limits.value("statement_time", Values::duration).orElse(Duration.ZERO)));
    }

    static @Nullable Oidc oidc(Section auth, List<String> tenants) {
        if (!auth.withKeys("oidc").has("oidc")) {
            return null;
        }
        Section section = auth.section("oidc")
                .withKeys("issuer", "jwks_file", "audience", "user_claim", "users", "groups_claim", "groups");
        String issuer = section.text("issuer").orElseThrow(() -> section.missing("issuer"));
        if (!section.has("jwks_file") && !Oidc.isSafeSource(issuer)) {
            throw section.error(
                    "issuer",
                    "the keys are fetched from here, so it must be an https:// URL with no login in it; or give jwks_file");
        }
        String audience = section.text("audience").orElseThrow(() -> section.missing("audience"));
        List<String> users = required(section, "users", Function.identity());
        Section groups = section.section("groups");
        if (groups.keys().isEmpty()) {
            throw section.error(
                    "groups",
                    "at least one is required, such as \"groups: {finance: {tenants: {%s: member}}}\""
                            .formatted(tenants.getFirst()));
        }
        return new Oidc(
                issuer,
                section.path("jwks_file").orElse(null),
                audience,
                section.text("user_claim").orElse("email"),
                users,
                section.text("groups_claim").orElse("groups"),
                groups.each(name -> {
                    Section group = groups.section(name).withKeys("tenants", "roles");
                    return new Oidc.Group(
                            roles(group.section("tenants"), tenants), group.values("roles", Function.identity()));
                }));
    }

    private static <T> List<T> required(Section section, String key, Function<String, T> reader) {
        List<T> values = section.values(key, reader);
        if (values.isEmpty()) {
            throw section.has(key) ? section.error(key, "the list is empty") : section.missing(key);
        }
        return values;
    }

    private static Map<String, Role> roles(Section grants, List<String> tenants) {
        return grants.each(tenant -> {
            if (!tenants.contains(tenant)) {
                throw grants.error(
                        tenant, "no such tenant; the nearest is \"%s\"".formatted(Section.nearest(tenant, tenants)));
            }
            return grants.value(tenant, Values.oneOf(Role.class)).orElseThrow();
        });
    }
}
