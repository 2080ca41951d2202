package io.lakegate.worker.sql.schema;

import io.lakegate.worker.sql.declared.Acl;
import io.lakegate.worker.sql.declared.RoleDefinition;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The roles that the system catalog shows, by their OIDs. Beside the session's {@link Roles} they are the owner of the
 * system's objects, and each name that a record holds, such as that of a user who has left the configuration.
 */
public final class RoleNames {
    private final Lazy<Map<Long, String>> roles;

    /** Finding these reads every record, so it waits until a role is not among the others. */
    private final Lazy<Map<Long, String>> withRecorded;

    RoleNames(Rights rights) {
        roles = new Lazy<>(() -> {
            Map<Long, String> names = new LinkedHashMap<>(Map.of(Oids.BOOTSTRAP_ROLE, rights.systemOwner()));
            rights.roles().all().forEach(role -> names.put(Roles.oid(role.name()), role.name()));
            return names;
        });
        withRecorded = new Lazy<>(() -> {
            Map<Long, String> names = new LinkedHashMap<>(roles.get());
            Stream<String> grantors = rights.roles().all().stream()
                    .flatMap(role -> role.memberOf().stream())
                    .map(RoleDefinition.Membership::grantor);
            Stream.concat(
                            grantors,
                            rights.all().flatMap(object -> object.access().roles()))
                    .filter(name -> !name.equals(Acl.PUBLIC))
                    .distinct()
                    .forEach(name -> names.put(Roles.oid(name), name));
            return names;
        });
    }

    public Map<Long, String> all() {
        return Collections.unmodifiableMap(withRecorded.get());
    }

    public Optional<String> name(long oid) {
        return Optional.ofNullable(roles.get().get(oid))
                .or(() -> Optional.ofNullable(withRecorded.get().get(oid)));
    }

    public Optional<Long> oid(String name) {
        return name.equals(roles.get().get(Oids.BOOTSTRAP_ROLE))
                ? Optional.of(Oids.BOOTSTRAP_ROLE)
                : Optional.of(Roles.oid(name)).filter(oid -> name(oid).equals(Optional.of(name)));
    }
}
