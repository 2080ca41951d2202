package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Acl;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.ObjectKind;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.schema.AccessRecords;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Roles;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.syntax.AccessStatement;
import io.lakegate.worker.sql.syntax.AccessStatement.Who;
import io.lakegate.worker.sql.syntax.Definition.Name;
import io.lakegate.worker.sql.types.Signature;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the definitions of roles, privileges and owners share: finding roles and objects, and writing their records. */
record AccessContext(DdlContext ddl) {
    /** No record has this name. */
    private static final String ALL_ROLES = "%roles";

    Rights rights() {
        return ddl.catalog().rights();
    }

    Roles roles() {
        return rights().roles();
    }

    Principal user() {
        return rights().current();
    }

    /** ACCESS SHARE keeps roles from being dropped or renamed, and EXCLUSIVE from any other's change. */
    void lockRoles(LockMode mode) {
        ddl.locks().name(ALL_ROLES, mode);
    }

    /** A dump turns this parameter off. It may name roles that only its own server has. */
    boolean isRestoring() {
        return ddl.environment().backend().setting("check_function_bodies").equals("off");
    }

    /** An error, which is only a warning while a dump is restored. */
    void refuseUnlessRestoring(SqlException error) {
        if (!isRestoring()) {
            throw error;
        }
        ddl.script().warn(SqlState.WARNING.error(error.getMessage() + ", skipping"));
    }

    String nameOf(Who role) {
        if (!role.isKeyword()) {
            return role.name();
        }
        return role.name().equals("session_user") ? rights().basis().sessionUser() : user().name();
    }

    String existing(Who role) {
        return roles().require(role.name().isEmpty() ? "public" : nameOf(role)).name();
    }

    /** Without those that a dump names and this tenant does not have. */
    List<String> known(List<Who> written, boolean mayBePublic) {
        lockRoles(LockMode.ACCESS_SHARE);
        List<String> names = new ArrayList<>();
        for (Who role : written) {
            String name = nameOf(role);
            if ((mayBePublic && name.equals(Acl.PUBLIC)) || roles().find(name).isPresent()) {
                names.add(name);
            } else {
                refuseUnlessRestoring(
                        SqlException.missing(SqlState.UNDEFINED_OBJECT, "role", name.isEmpty() ? "public" : name));
            }
        }
        return names.stream().distinct().toList();
    }

    /** Whether the user may act for the role. If not, that is an error, unless a dump asks. */
    boolean mayActFor(String role) {
        boolean isMember = roles().isMember(user().name(), role);
        if (!isMember) {
            refuseUnlessRestoring(SqlState.INSUFFICIENT_PRIVILEGE.error("must be member of role \"%s\"", role));
        }
        return isMember;
    }

    Namespace schema(String name) {
        return ddl.catalog()
                .namespace(name)
                .orElseThrow(() -> SqlException.missing(SqlState.INVALID_SCHEMA_NAME, "schema", name));
    }

    List<Securable> find(AccessStatement.Objects objects) {
        return objects.names().stream()
                .flatMap(name -> objects.inSchemas()
                        ? within(schema(name.last()), objects.kind())
                        : Stream.of(find(objects.kind(), name)))
                .distinct()
                .toList();
    }

    private Stream<Securable> within(Namespace schema, ObjectKind kind) {
        user().require(rights().on(schema), Privilege.USAGE);
        if (kind == ObjectKind.FUNCTION) {
            return ddl.environment().macrosIn(schema.name()).stream().map(rights()::onMacro);
        }
        return schema.relations().values().stream()
                .filter(relation -> relation.kind() != Relation.Kind.INDEX)
                .sorted(Comparator.comparingLong(Relation::oid))
                .map(rights()::on)
                .filter(object -> object.kind() == kind);
    }

    private Securable find(ObjectKind kind, Name name) {
        Catalog catalog = ddl.catalog();
        return switch (kind) {
            case SCHEMA -> rights().on(schema(name.last()));
            case DATABASE -> {
                if (!name.last().equals(catalog.database())) {
                    throw SqlException.missing(SqlState.INVALID_CATALOG_NAME, "database", name.last());
                }
                yield rights().onDatabase();
            }
            case FUNCTION -> {
                if (ddl.environment().hasMacro(name.parts())) {
                    yield rights().onMacro(name.last());
                }
                throw Signature.isBuiltIn(name.last())
                        ? SqlException.unsupported("a privilege on a built-in function")
                        : SqlState.UNDEFINED_FUNCTION.error("could not find a function named \"%s\"", name.spelling());
            }
            case TYPE ->
                rights().on(catalog.type(name.parts())
                        .orElseThrow(() -> SqlException.missing(SqlState.UNDEFINED_OBJECT, "type", name.spelling())));
            case TABLE, COLUMN, SEQUENCE -> relation(name, kind);
        };
    }

    private Securable relation(Name name, ObjectKind kind) {
        Relation relation = ddl.named(name);
        if (relation.kind() == Relation.Kind.INDEX) {
            throw SqlState.WRONG_OBJECT_TYPE.error("\"%s\" is an index", relation.name());
        }
        return rights().on(kind == ObjectKind.SEQUENCE ? DdlContext.requireKind(relation, "sequence") : relation);
    }

    /** Writers of a table's rows need not wait for this. */
    void keep(Securable object, Access changed) {
        Relation relation = object.relation();
        if (changed.equals(object.access())) {
            return;
        }
        boolean isSystem = relation == null
                ? object.kind() == ObjectKind.SCHEMA
                        && (schema(object.name()).isSystem() || object.name().startsWith("pg_temp"))
                : relation.origin() == Relation.Origin.SYSTEM;
        if (isSystem) {
            refuseUnlessRestoring(SqlException.unsupported(
                    "changing the privileges of the system's " + object.noun() + " " + object.name()));
        } else if (relation != null && relation.origin().isWritable()) {
            ddl.locks().dependency(relation);
            ddl.script()
                    .keep(
                            ddl.qualify(relation).record(),
                            ddl.declarations(relation).withAccess(changed));
        } else {
            boolean hasComment = object.kind() == ObjectKind.SCHEMA && !AccessRecords.includes(object.record());
            keep(
                    object.record(),
                    Declarations.NONE
                            .withComment(hasComment ? schema(object.name()).comment() : null)
                            .withAccess(changed));
        }
    }

    void keep(String record, Declarations declared) {
        ddl.script().keep(new QualifiedName(ddl.alias(), Declarations.SCHEMA, record), declared);
    }

    /** The owner of a new object, and what the default privileges give on it. */
    Access ofNew(ObjectKind kind, @Nullable String schema, String owner) {
        if (Catalog.TEMPORARY_SCHEMA.equals(schema)) {
            // Most need no record.
            return owner.equals(rights().basis().login().user()) ? Access.NONE : Access.NONE.passing(owner, owner);
        }
        if (roles().recorded(owner).isPresent()) {
            lockRoles(LockMode.ACCESS_SHARE);
        }
        Acl initial = kind.initial(owner);
        Acl grants = rights().onDatabase().access().defaultsOf(owner, kind).orElse(initial);
        Optional<Acl> added = Optional.ofNullable(schema)
                .flatMap(name -> rights().on(schema(name)).access().defaultsOf(owner, kind));
        for (Acl.Item item : added.orElse(Acl.EMPTY).items()) {
            grants = grants.adding(item);
        }
        if (!grants.equals(initial)) {
            lockRoles(LockMode.ACCESS_SHARE);
        }
        return Access.NONE.passing(owner, owner).withGrants(grants.equals(initial) ? null : grants);
    }

    Access ofNew(ObjectKind kind, QualifiedName target) {
        return ofNew(kind, target.schema(), user().name());
    }
}
