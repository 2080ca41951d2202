package io.lakegate.config;

import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Single sign-on: whose tokens are taken as passwords, and what they give.
 *
 * @param jwksFile null if the keys are found by discovery
 * @param users patterns of names, in which * stands for any text
 */
public record Oidc(
        String issuer,
        @Nullable Path jwksFile,
        String audience,
        String userClaim,
        List<String> users,
        String groupsClaim,
        Map<String, Group> groups) {
    /** @param roles names of SQL roles. They hold in the group's tenants or, if it names none, in all */
    public record Group(Map<String, Role> tenants, List<String> roles) {}

    public boolean covers(String user) {
        return users.stream().anyMatch(pattern -> matches(pattern, user));
    }

    private static boolean matches(String pattern, String name) {
        String[] parts = pattern.split("\\*", -1);
        if (parts.length == 1 || !name.startsWith(parts[0])) {
            return name.equals(pattern);
        }
        int at = parts[0].length();
        for (int i = 1; i < parts.length - 1; i++) {
            int found = name.indexOf(parts[i], at);
            if (found < 0) {
                return false;
            }
            at = found + parts[i].length();
        }
        return name.substring(at).endsWith(parts[parts.length - 1]);
    }

    /** The strongest role that these groups give in each tenant. */
    public Map<String, Role> tenantsOf(Collection<String> claimed) {
        Map<String, Role> roles = new LinkedHashMap<>();
        among(claimed)
                .forEach(group -> group.tenants()
                        .forEach((tenant, role) ->
                                roles.merge(tenant, role, (one, other) -> one.includes(other) ? one : other)));
        return roles;
    }

    /** The SQL roles that these groups give in the tenant. */
    public List<String> rolesOf(Collection<String> claimed, String tenant) {
        return among(claimed)
                .filter(group -> group.tenants().isEmpty() || group.tenants().containsKey(tenant))
                .flatMap(group -> group.roles().stream())
                .distinct()
                .toList();
    }

    private Stream<Group> among(Collection<String> claimed) {
        return groups.entrySet().stream()
                .filter(group -> claimed.contains(group.getKey()))
                .map(Map.Entry::getValue);
    }

    /** Whether keys may be fetched from this URL: by HTTPS, or from this machine. */
    public static boolean isSafeSource(String url) {
        try {
            URI uri = new URI(url);
            return uri.getHost() != null
                    && uri.getUserInfo() == null
                    && ("https".equals(uri.getScheme())
                            || ("http".equals(uri.getScheme()) && Network.isLoopback(uri.getHost())));
        } catch (URISyntaxException e) {
            return false;
        }
    }
}
