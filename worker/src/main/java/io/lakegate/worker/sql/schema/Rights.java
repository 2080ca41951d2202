package io.lakegate.worker.sql.schema;

import io.lakegate.config.Role;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Acl;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.ObjectKind;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.declared.RoleDefinition;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.schema.AccessRecords.Subject;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The roles and privileges that hold for a session's statement. They are today's, whichever snapshot the statement reads.
 * A session gets a new one whenever any of that may have changed. Any thread may use it.
 */
public final class Rights {
    /**
     * All that it follows from.
     *
     * @param own the statement's view, with the transaction's changes
     * @param today the newest that has been committed
     */
    public record Basis(
            String database, Login login, String sessionUser, String currentUser, Schemas own, Schemas today) {}

    private record RowSecured(List<Relation> tables) {}

    private final Basis basis;
    private final Roles roles;
    private final Map<String, Principal> principals = new ConcurrentHashMap<>();
    private final Lazy<Optional<SqlException>> lapse = new Lazy<>(this::findLapse);

    private final Lazy<RoleNames> names = new Lazy<>(() -> new RoleNames(this));

    public Rights(Basis basis) {
        this.basis = basis;
        roles = new Roles(
                basis.login(),
                name -> Optional.ofNullable(record(Subject.ROLE.record(name)).role()),
                () -> recorded(Subject.ROLE));
    }

    public Basis basis() {
        return basis;
    }

    public Roles roles() {
        return roles;
    }

    public RoleNames names() {
        return names.get();
    }

    public Principal current() {
        return of(basis.currentUser());
    }

    /** @param role it need not exist, and may be {@link Acl#PUBLIC} */
    public Principal of(String role) {
        return principals.computeIfAbsent(role, _ -> new Principal(this, role));
    }

    /** Fails if the user has been dropped or disabled, or is no longer a member of the role that it has set. */
    public void requireValid() {
        if (lapse.get().isPresent()) {
            throw findLapse().orElseThrow();
        }
    }

    private Optional<SqlException> findLapse() {
        Login login = basis.login();
        Optional<RoleDefinition> own = roles.find(login.user());
        if (own.filter(role -> role.has(RoleDefinition.Flag.LOGIN))
                .filter(role -> login.account().isEmpty() || role.id().equals(login.account()))
                .isEmpty()) {
            return Optional.of(SqlState.INVALID_AUTHORIZATION_SPECIFICATION.error(
                    "role \"%s\" is not permitted to log in", login.user()));
        }
        String role = basis.currentUser();
        boolean mayAct = (basis.sessionUser().equals(login.user()) || login.level() == Role.OWNER)
                && roles.find(role).isPresent()
                && roles.isMember(basis.sessionUser(), role);
        return mayAct
                ? Optional.empty()
                : Optional.of(SqlState.INSUFFICIENT_PRIVILEGE
                        .error("permission denied to act as role \"%s\"", role)
                        .withHint("Use RESET ROLE."));
    }

    private Access record(String name) {
        return (isWritten(name) ? basis.own() : basis.today()).records().get(name);
    }

    private boolean isWritten(String record) {
        return basis.own().records().written().contains(record);
    }

    private Stream<String> recorded(Subject subject) {
        return Stream.concat(
                        basis.today().records().byName().keySet().stream(), basis.own().records().written().stream())
                .distinct()
                .flatMap(record -> subject.nameIn(record).stream());
    }

    /** The same relation as it is today. Empty if it has been dropped, or made anew. */
    public Optional<Relation> today(Relation relation) {
        if (relation.origin() != Relation.Origin.LAKE || relation.content() instanceof Relation.Drafted) {
            return Optional.of(relation);
        }
        Optional<Relation> namesake = basis.today()
                .namespace(relation.schema())
                .map(schema -> schema.relations().get(relation.name()));
        return namesake.filter(found -> found.oid() == relation.oid())
                .or(() -> basis.today().relation(relation.oid()));
    }

    /** A relation of any snapshot, or a type. One that is gone has no privileges. An index has no record: ask for its table. */
    public Securable on(Relation relation) {
        Optional<Relation> now = today(relation);
        Relation present = now.orElse(relation);
        ObjectKind kind = switch (relation.kind()) {
            case SEQUENCE -> ObjectKind.SEQUENCE;
            case TYPE -> ObjectKind.TYPE;
            default -> ObjectKind.TABLE;
        };
        boolean isDelta = relation.origin() == Relation.Origin.DELTA;
        String record = isDelta
                ? Subject.TABLE_OF_DELTA.record(relation.name())
                : Declarations.viewName(present.schema(), present.name());
        Access access = isDelta ? record(record) : now.map(Relation::access).orElse(Access.NONE);
        String owner = Objects.requireNonNullElse(
                access.owner(),
                switch (relation.origin()) {
                    case SYSTEM -> systemOwner();
                    case TEMPORARY -> basis.login().user();
                    case LAKE, DELTA -> Access.DATABASE_OWNER;
                });
        boolean isOpen =
                relation.origin() == Relation.Origin.SYSTEM && !Relation.SECRET_CATALOGS.contains(relation.name());
        Acl initial =
                kind.initial(owner).granting(Acl.PUBLIC, owner, isOpen ? Set.of(Privilege.SELECT) : Set.of(), false);
        return new Securable(kind, relation.kind().noun(), relation.name(), record, access, owner, initial, present);
    }

    /** The name of the role that is shown as the owner of the system's objects. */
    public String systemOwner() {
        return roles.find("lakegate").isPresent() ? "lakegate_system" : "lakegate";
    }

    public Securable on(Namespace schema) {
        boolean isDelta = schema.oid() == Oids.DELTA_SCHEMA;
        boolean isTemporary = schema.oid() == Oids.TEMPORARY_SCHEMA;
        String record = isDelta ? Subject.SCHEMA_OF_DELTA.record("") : Declarations.viewName(schema.name());
        Optional<Namespace> now = Oids.isOfSession(schema.oid()) || isWritten(record)
                ? Optional.of(schema)
                : basis.today().namespace(schema.name());
        Access access = isDelta ? record(record) : now.map(Namespace::access).orElse(Access.NONE);
        String owner = Objects.requireNonNullElse(
                access.owner(),
                schema.isSystem() ? systemOwner() : isTemporary ? basis.login().user() : Access.DATABASE_OWNER);
        boolean isOpen = schema.isSystem() || isTemporary || schema.oid() == Oids.PUBLIC;
        Acl initial = ObjectKind.SCHEMA
                .initial(owner)
                .granting(Acl.PUBLIC, owner, isOpen ? Set.of(Privilege.USAGE) : Set.of(), false);
        return new Securable(ObjectKind.SCHEMA, "schema", schema.name(), record, access, owner, initial, null);
    }

    public Securable onDatabase() {
        return loose(ObjectKind.DATABASE, basis.database(), Subject.DATABASE.record(""));
    }

    /** DuckDB finds a macro by its name in any letter case, and in whichever schema it looks first. */
    public Securable onMacro(String name) {
        return loose(ObjectKind.FUNCTION, Lexer.fold(name), Subject.MACRO.record(Lexer.fold(name)));
    }

    private Securable loose(ObjectKind kind, String name, String record) {
        Access access = record(record);
        String owner = Objects.requireNonNullElse(access.owner(), Access.DATABASE_OWNER);
        return new Securable(kind, kind.noun(), name, record, access, owner, kind.initial(owner), null);
    }

    /** All that can have a record of an owner or of grants. */
    public Stream<Securable> all() {
        Stream<Securable> inSchemas = basis.own().namespaces().stream()
                .filter(schema -> !schema.isSystem())
                .flatMap(schema -> Stream.concat(
                        Stream.of(on(schema)),
                        schema.relations().values().stream()
                                .sorted(Comparator.comparingLong(Relation::oid))
                                .map(this::on)));
        return Stream.of(
                        Stream.of(onDatabase()),
                        inSchemas,
                        recorded(Subject.MACRO).map(this::onMacro))
                .flatMap(some -> some);
    }

    /** The tables whose row security is enabled. */
    Stream<Relation> rowSecured() {
        Schemas today = basis.today();
        Stream<Relation> committed = today.records().mayHaveRowSecurity()
                ? today
                        .derive(
                                RowSecured.class,
                                RowSecured.class,
                                () -> new RowSecured(secured(today.relations()).toList()))
                        .tables()
                        .stream()
                : Stream.empty();
        Stream<Relation> own = basis.own().namespaces().stream()
                .filter(schema -> schema.oid() == Oids.TEMPORARY_SCHEMA
                        || (basis.own().records().mayHaveRowSecurity()
                                && !basis.own().records().written().isEmpty()))
                .flatMap(schema -> secured(schema.relations().values()));
        return Stream.concat(committed, own);
    }

    private static Stream<Relation> secured(Collection<Relation> relations) {
        return relations.stream()
                .filter(each -> each.kind() == Relation.Kind.TABLE
                        && each.access().rows().enabled());
    }

    /** Whose rights a view's query runs with. One with no owner gives a member what any reader has. */
    public Principal runnerOf(Relation view) {
        Securable subject = on(view);
        boolean isOwnerless = subject.owner().equals(Access.DATABASE_OWNER);
        return subject.access().viewOptions().contains(Access.ViewOption.SECURITY_INVOKER)
                        || (isOwnerless && current().level().includes(Role.READ))
                ? current()
                : of(subject.owner());
    }
}
