package io.lakegate.worker.sql.schema;

import io.lakegate.config.Role;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Acl;
import io.lakegate.worker.sql.declared.RoleDefinition;
import io.lakegate.worker.sql.declared.RoleDefinition.Flag;
import io.lakegate.worker.sql.declared.RoleDefinition.Membership;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A tenant's roles as one session sees them: those of the lake, the configuration's users, and a few built-in ones. */
public final class Roles {
    public static final String READ_ALL = "pg_read_all_data";
    public static final String WRITE_ALL = "pg_write_all_data";

    private static final Map<String, Long> BUILT_IN =
            Map.of(Access.DATABASE_OWNER, Oids.DATABASE_OWNER, READ_ALL, 6181L, WRITE_ALL, 6182L);

    private final Login login;
    private final Function<String, Optional<RoleDefinition>> recorded;
    private final Supplier<Stream<String>> recordedNames;

    Roles(Login login, Function<String, Optional<RoleDefinition>> recorded, Supplier<Stream<String>> recordedNames) {
        this.login = login;
        this.recorded = recorded;
        this.recordedNames = recordedNames;
    }

    /** It follows from the name, so that every worker gives the same, also for a user that the lake has no record of. */
    public static long oid(String role) {
        return role.equals(Acl.PUBLIC) ? 0 : BUILT_IN.getOrDefault(role, Oids.ofRole(role));
    }

    public static boolean isBuiltIn(String role) {
        return BUILT_IN.containsKey(role);
    }

    /** Whether the configuration or single sign-on, and not SQL, says how it logs in. */
    public boolean isConfigured(String role) {
        return login.configured().containsKey(role)
                || (role.equals(login.user()) && login.account().isEmpty());
    }

    /** Its record. One that has only memberships counts while its user is configured. */
    public Optional<RoleDefinition> recorded(String role) {
        return recorded.apply(role).filter(found -> !found.id().isEmpty() || isConfigured(role));
    }

    public Optional<RoleDefinition> find(String role) {
        Optional<RoleDefinition> own = recorded(role);
        if (!isConfigured(role)) {
            return own.or(() -> Optional.of(RoleDefinition.plain(role, "")).filter(_ -> isBuiltIn(role)));
        }
        RoleDefinition user = own.orElseGet(() -> RoleDefinition.plain(role, ""));
        return Optional.of(
                user.id().isEmpty() || login.configured().containsKey(role)
                        ? user.with(Set.of(Flag.LOGIN, Flag.INHERIT), -1, null)
                        : user);
    }

    public RoleDefinition require(String role) {
        return find(role).orElseThrow(() -> SqlException.missing(SqlState.UNDEFINED_OBJECT, "role", role));
    }

    /** In the order of their names. */
    public List<RoleDefinition> all() {
        return Stream.of(
                        BUILT_IN.keySet().stream(),
                        login.configured().keySet().stream(),
                        Stream.of(login.user()),
                        recordedNames.get())
                .flatMap(names -> names)
                .distinct()
                .sorted()
                .flatMap(name -> find(name).stream())
                .toList();
    }

    /** With those of users that the configuration no longer has. */
    public Stream<RoleDefinition> allRecorded() {
        return recordedNames.get().flatMap(name -> recorded.apply(name).stream());
    }

    public Role levelOf(String role) {
        return login.levelOf(role);
    }

    /** Those that have been granted to it, by SQL or by single sign-on. */
    public List<Membership> grantedTo(String role) {
        List<Membership> all =
                new ArrayList<>(recorded(role).map(RoleDefinition::memberOf).orElse(List.of()));
        for (String group : role.equals(login.user()) ? login.groups() : List.<String>of()) {
            if (all.stream().noneMatch(each -> each.role().equals(group))) {
                all.add(new Membership(group, role, false));
            }
        }
        all.removeIf(each -> find(each.role()).isEmpty());
        return all;
    }

    /** Itself and the roles that it is a member of at any depth, the nearest first. */
    public Set<String> memberships(String role) {
        return reached(role, _ -> true);
    }

    /** Those of them whose privileges it has without SET ROLE. */
    public Set<String> inherited(String role) {
        return reached(
                role,
                member -> find(member).map(found -> found.has(Flag.INHERIT)).orElse(true));
    }

    private Set<String> reached(String role, Predicate<String> follows) {
        Set<String> found = new LinkedHashSet<>(List.of(role));
        Deque<String> open = new ArrayDeque<>(found);
        while (!open.isEmpty()) {
            String member = open.remove();
            if (follows.test(member)) {
                grantedTo(member).stream()
                        .map(Membership::role)
                        .sorted()
                        .filter(found::add)
                        .forEach(open::add);
            }
        }
        if (levelOf(role).includes(Role.WRITE)) {
            found.add(Access.DATABASE_OWNER);
        }
        return found;
    }

    /** Whether it may SET ROLE to the other. */
    public boolean isMember(String member, String role) {
        return levelOf(member) == Role.OWNER || memberships(member).contains(role);
    }

    public boolean isAdmin(String member, String role) {
        return levelOf(member) == Role.OWNER
                || memberships(member).stream()
                        .flatMap(each -> grantedTo(each).stream())
                        .anyMatch(each -> each.admin() && each.role().equals(role));
    }
}
