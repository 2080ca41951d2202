package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.SqlLogin;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.PgType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.protocol.value.input.TextInput;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.RoleDefinition;
import io.lakegate.worker.sql.declared.RoleDefinition.Flag;
import io.lakegate.worker.sql.declared.RoleDefinition.Membership;
import io.lakegate.worker.sql.declared.SequenceIds;
import io.lakegate.worker.sql.schema.AccessRecords.Subject;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Roles;
import io.lakegate.worker.sql.syntax.AccessStatement;
import io.lakegate.worker.sql.syntax.AccessStatement.Who;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Creates, alters and drops roles, and their memberships. */
record RoleDefinitions(AccessContext access) {
    private static final Instant POSTGRES_EPOCH = Instant.parse("2000-01-01T00:00:00Z");

    private Roles roles() {
        return access.roles();
    }

    private void requireManager(String action) {
        if (!access.user().has(Flag.CREATEROLE)) {
            throw SqlState.INSUFFICIENT_PRIVILEGE.error("permission denied" + action);
        }
    }

    private void requireSuperuser(String action) {
        if (!access.user().isSuperuser()) {
            throw SqlState.INSUFFICIENT_PRIVILEGE.error("must be superuser to " + action);
        }
    }

    private void requireFree(String name) {
        if (roles().find(name).isPresent()) {
            throw SqlState.DUPLICATE_OBJECT.error("role \"%s\" already exists", name);
        }
    }

    /** One that SQL has made, and so may change. */
    private RoleDefinition own(String name) {
        RoleDefinition role = roles().require(name);
        if (Roles.isBuiltIn(name)) {
            throw SqlState.RESERVED_NAME.error("role name \"%s\" is reserved", name);
        }
        if (role.id().isEmpty() || access.rights().basis().login().configured().containsKey(name)) {
            throw SqlState.INSUFFICIENT_PRIVILEGE
                    .error("permission denied to change role \"%s\"", name)
                    .withDetail("The user is in the server's configuration, which SQL cannot change.");
        }
        return role;
    }

    private void keep(RoleDefinition role) {
        boolean isEmpty = role.id().isEmpty() && role.memberOf().isEmpty();
        access.keep(
                Subject.ROLE.record(role.name()),
                isEmpty ? Declarations.NONE : Declarations.NONE.withAccess(Access.NONE.withRole(role)));
    }

    /** A first stage may be translated without ever running. */
    private void tellGateway(RoleDefinition role, @Nullable String password) {
        SqlLogin login = SqlLogin.of(
                role.id(),
                role.name(),
                role.has(Flag.LOGIN),
                role.expiry().orElse(null),
                role.connectionLimit(),
                password);
        access.ddl().then(next -> next.environment().changeLogin(role.id(), login));
    }

    void create(AccessStatement.CreateRole create) {
        requireManager(" to create role");
        access.lockRoles(LockMode.EXCLUSIVE);
        requireFree(create.name());
        // What a removed user of the configuration has left behind is not for anybody to take over.
        if (!access.user().isSuperuser() && !dependents(create.name()).isEmpty()) {
            requireSuperuser("create a role whose name still has privileges");
        }
        RoleDefinition role = changed(
                RoleDefinition.plain(
                        create.name(), SequenceIds.next("role " + create.name()).toString()),
                create.options());
        keep(role);
        if (role.has(Flag.LOGIN) || create.options().password() != null) {
            tellGateway(role, create.options().password());
        }
        create.options()
                .memberships()
                .forEach(each -> access.ddl().then(next -> new RoleDefinitions(new AccessContext(next)).members(each)));
    }

    private RoleDefinition changed(RoleDefinition role, AccessStatement.RoleOptions options) {
        Set<Flag> flags = new TreeSet<>(role.flags());
        options.flags().forEach((flag, on) -> {
            boolean _ = on ? flags.add(flag) : flags.remove(flag);
        });
        if (flags.contains(Flag.BYPASSRLS) != role.has(Flag.BYPASSRLS)) {
            requireSuperuser("change bypassrls attribute");
        }
        if (options.password() != null) {
            SqlLogin.requireUsable(options.password());
        }
        String until = options.validUntil() == null ? role.validUntil() : instant(options.validUntil());
        return role.with(flags, Objects.requireNonNullElse(options.connectionLimit(), role.connectionLimit()), until);
    }

    private String instant(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        long micros = ((Datum.Timestamp) TextInput.parse(
                        PgType.of(BaseType.TIMESTAMPTZ),
                        bytes,
                        0,
                        bytes.length,
                        access.ddl().environment().style()))
                .micros();
        return micros == Long.MAX_VALUE
                ? RoleDefinition.FOREVER
                : (micros == Long.MIN_VALUE ? Instant.EPOCH : POSTGRES_EPOCH.plus(micros, ChronoUnit.MICROS))
                        .toString();
    }

    void alter(AccessStatement.AlterRole alter) {
        AccessStatement.RoleOptions options = alter.options();
        String name = access.existing(alter.role());
        boolean onlyPassword =
                options.flags().isEmpty() && options.connectionLimit() == null && options.validUntil() == null;
        if (!onlyPassword || !name.equals(access.user().name())) {
            requireManager("");
        }
        access.lockRoles(LockMode.EXCLUSIVE);
        RoleDefinition before = own(name);
        RoleDefinition role = changed(before, options);
        if (!role.equals(before)) {
            keep(role);
        }
        if (before.has(Flag.LOGIN) || role.has(Flag.LOGIN) || options.password() != null) {
            tellGateway(role, options.password());
        }
    }

    void set(AccessStatement.SetForRole set) {
        String name = access.existing(set.role());
        if (!name.equals(access.user().name())) {
            requireManager("");
        }
        access.lockRoles(LockMode.EXCLUSIVE);
        RoleDefinition role = own(name);
        Map<String, String> settings = new TreeMap<>(role.settings());
        String parameter = set.parameter();
        if (parameter == null) {
            settings.clear();
        } else if (set.values().isEmpty()) {
            settings.keySet().removeIf(parameter::equalsIgnoreCase);
        } else {
            Map.Entry<String, String> value =
                    access.ddl().environment().backend().checked(parameter, set.values());
            settings.put(value.getKey(), value.getValue());
        }
        keep(role.withSettings(settings));
    }

    void rename(AccessStatement.RenameRole rename) {
        requireManager(" to rename role");
        access.lockRoles(LockMode.ACCESS_EXCLUSIVE);
        RoleDefinition role = own(rename.from());
        if (isInUse(role.name())) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error("session user cannot be renamed");
        }
        requireFree(rename.to());
        if (!dependents(rename.to()).isEmpty()) {
            requireSuperuser("give a role a name that still has privileges");
        }
        access.rights()
                .all()
                .forEach(object -> access.keep(object, object.access().renamingRole(rename.from(), rename.to())));
        access.keep(Subject.ROLE.record(role.name()), Declarations.NONE);
        roles().allRecorded().forEach(each -> {
            RoleDefinition renamed = Objects.requireNonNull(Access.NONE
                    .withRole(each)
                    .renamingRole(rename.from(), rename.to())
                    .role());
            if (!renamed.equals(each)) {
                keep(renamed);
            }
            if (each.name().equals(role.name()) && role.has(Flag.LOGIN)) {
                tellGateway(renamed, null);
            }
        });
    }

    private boolean isInUse(String name) {
        Rights.Basis session = access.rights().basis();
        return Set.copyOf(List.of(
                        session.currentUser(),
                        session.sessionUser(),
                        session.login().user()))
                .contains(name);
    }

    private List<String> dependents(String role) {
        return access.rights()
                .all()
                .filter(object -> object.access().roles().anyMatch(role::equals))
                .map(object -> "%s %s %s"
                        .formatted(
                                role.equals(object.access().owner()) ? "owner of" : "privileges for",
                                object.noun(),
                                object.name()))
                .toList();
    }

    void drop(AccessStatement.DropRoles drop) {
        requireManager(" to drop role");
        access.lockRoles(LockMode.ACCESS_EXCLUSIVE);
        Set<String> dropped = new HashSet<>();
        for (Who written : drop.roles()) {
            String name = written.name();
            if (written.isKeyword() || name.isEmpty()) {
                throw SqlException.invalidParameter("cannot use special role specifier in DROP ROLE");
            }
            if (roles().find(name).isEmpty() || !dropped.add(name)) {
                access.ddl()
                        .script()
                        .skip(drop.ifExists(), SqlState.UNDEFINED_OBJECT, "role \"%s\" does not exist".formatted(name));
                continue;
            }
            if (isInUse(name)) {
                throw SqlState.OBJECT_IN_USE.error("current user cannot be dropped");
            }
            String id = own(name).id();
            List<String> dependents = dependents(name);
            if (!dependents.isEmpty()) {
                throw SqlState.DEPENDENT_OBJECTS_STILL_EXIST
                        .error("role \"%s\" cannot be dropped because some objects depend on it", name)
                        .withDetail(Drops.listed(dependents));
            }
            access.keep(Subject.ROLE.record(name), Declarations.NONE);
            access.ddl().then(next -> next.environment().changeLogin(id, null));
        }
        roles().allRecorded().filter(role -> !dropped.contains(role.name())).forEach(role -> {
            List<Membership> kept = role.memberOf().stream()
                    .filter(each -> !dropped.contains(each.role()))
                    .toList();
            if (!kept.equals(role.memberOf())) {
                keep(role.withMemberships(kept));
            }
        });
    }

    /** Each pair is a stage, so that it sees the memberships that the others have made. */
    void members(AccessStatement.OfMembers statement) {
        for (Who role : statement.roles()) {
            for (Who member : statement.members()) {
                access.ddl().then(next -> new RoleDefinitions(new AccessContext(next)).member(statement, role, member));
            }
        }
    }

    private void member(AccessStatement.OfMembers statement, Who granted, Who grantee) {
        List<String> both = Stream.of(granted, grantee)
                .flatMap(each -> access.known(List.of(each), false).stream())
                .toList();
        if (both.size() < 2) {
            return;
        }
        String role = both.getFirst();
        String member = both.getLast();
        if (roles().isConfigured(role)) {
            requireSuperuser("change the members of a user of the configuration");
        } else if (!access.user().has(Flag.CREATEROLE)
                && !roles().isAdmin(access.user().name(), role)) {
            throw SqlState.INSUFFICIENT_PRIVILEGE.error("must have admin option on role \"%s\"", role);
        }
        if (role.equals(Access.DATABASE_OWNER) || Roles.isBuiltIn(member)) {
            throw SqlState.INVALID_GRANT_OPERATION.error(
                    "the memberships of role \"%s\" cannot be changed", Roles.isBuiltIn(member) ? member : role);
        }
        access.lockRoles(LockMode.EXCLUSIVE);
        RoleDefinition record = roles().recorded(member).orElseGet(() -> RoleDefinition.plain(member, ""));
        List<Membership> memberships = new ArrayList<>(record.memberOf());
        Optional<Membership> before =
                memberships.stream().filter(each -> each.role().equals(role)).findFirst();
        if (statement.grants() && roles().memberships(role).contains(member)) {
            throw SqlState.INVALID_GRANT_OPERATION.error("role \"%s\" is a member of role \"%s\"", role, member);
        }
        if (statement.grants()
                && before.filter(each -> each.admin() || !statement.admin()).isPresent()) {
            access.ddl().script().notice("role \"%s\" is already a member of role \"%s\"".formatted(member, role));
            return;
        }
        if (!statement.grants() && before.isEmpty()) {
            access.ddl()
                    .script()
                    .warn(SqlState.WARNING.error("role \"%s\" is not a member of role \"%s\"", member, role));
            return;
        }
        before.ifPresent(memberships::remove);
        if (statement.grants() || statement.admin()) {
            memberships.add(new Membership(role, access.user().name(), statement.grants() && statement.admin()));
        }
        keep(record.withMemberships(memberships));
    }
}
