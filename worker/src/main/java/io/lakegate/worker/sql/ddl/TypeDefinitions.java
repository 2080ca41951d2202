package io.lakegate.worker.sql.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.ObjectKind;
import io.lakegate.worker.sql.declared.UserType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Definition.Name;
import io.lakegate.worker.sql.syntax.TypeStatement;
import io.lakegate.worker.sql.types.Conversions;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Defines enum types and domains. Each is a view with no rows, which holds its name, and a record. */
record TypeDefinitions(DdlContext ddl) {
    private static final int LONGEST_LABEL = 63;

    void apply(Definition.OfType definition) {
        Name name = definition.name();
        switch (definition.statement()) {
            case TypeStatement.CreateEnum create -> {
                List<String> labels = new ArrayList<>();
                create.labels().forEach(label -> labels.add(requireNew(labels, label, SqlState.UNIQUE_VIOLATION)));
                UserType type = newType(false).withLabels(labels);
                create(qualify(name), SqlType.TEXT, Declarations.NONE.withUserType(type));
            }
            case TypeStatement.CreateDomain create -> new DomainDefinitions(ddl).create(qualify(name), create.value());
            case TypeStatement.AddLabel _, TypeStatement.Comment _, TypeStatement.OwnerTo _ ->
                alter(
                        existing(name, definition.object(), false, LockMode.SHARE_UPDATE_EXCLUSIVE)
                                .orElseThrow(),
                        definition.statement());
            default ->
                alter(
                        existing(name, definition.object(), false, LockMode.ACCESS_EXCLUSIVE)
                                .orElseThrow(),
                        definition.statement());
        }
    }

    static UserType newType(boolean domain) {
        return new UserType(Oids.anyDeclared(), domain, List.of());
    }

    private QualifiedName qualify(Name name) {
        QualifiedName target = ddl.nameFor(Definition.Head.of(name), false);
        if (target.isTemporary()) {
            throw SqlException.unsupported("a temporary type");
        }
        return target;
    }

    void create(QualifiedName target, SqlType base, Declarations declared) {
        put(target, base, declared.withAccess(ddl.access().ofNew(ObjectKind.TYPE, target)));
    }

    private void put(QualifiedName target, SqlType base, Declarations declared) {
        if (ddl.occupant(target).isPresent()) {
            throw SqlState.DUPLICATE_OBJECT.error("type \"%s\" already exists", target.name());
        }
        Sql column = Sql.name(UserType.VALUE);
        ddl.add("CREATE $1 AS SELECT CAST(NULL AS $2) AS $3 WHERE false", target.created("VIEW"), base, column);
        ddl.script().keep(target.record(), declared);
    }

    private Optional<Relation> existing(Name name, String object, boolean ifExists, LockMode lock) {
        Optional<Relation> found = ddl.catalog().type(name.parts());
        if (found.isEmpty() && Conversions.isBuiltIn(name.last())) {
            throw SqlState.INSUFFICIENT_PRIVILEGE.error("must be owner of type " + name.last());
        }
        if (found.isEmpty()) {
            ddl.script()
                    .skip(ifExists, SqlState.UNDEFINED_OBJECT, "type \"%s\" does not exist".formatted(name.spelling()));
        } else if (object.equals("domain") && !found.get().userType().domain()) {
            throw SqlState.WRONG_OBJECT_TYPE.error("\"%s\" is not a domain", name.spelling());
        }
        found.ifPresent(ddl::requireMayAlter);
        found.ifPresent(type -> ddl.locks().relation(type, lock));
        return found;
    }

    void drop(Definition.Drop drop) {
        List<Relation> types = drop.names().stream()
                .flatMap(name -> existing(name, drop.object(), drop.ifExists(), LockMode.ACCESS_EXCLUSIVE).stream())
                .toList();
        Drops.drop(ddl, types, drop.cascade());
    }

    private void alter(Relation type, TypeStatement statement) {
        switch (statement) {
            case TypeStatement.AddLabel add -> addLabel(type, add);
            case TypeStatement.RenameLabel rename -> renameLabel(type, rename.label(), rename.to());
            case TypeStatement.Rename rename -> move(type, ddl.qualify(type).named(rename.to()));
            case TypeStatement.SetSchema set -> {
                if (!set.to().equals(type.schema())) {
                    move(type, qualify(new Name(List.of(set.to(), type.name()), 0)));
                }
            }
            case TypeStatement.Comment comment -> ddl.keep(type, type.declared().withComment(comment.text()));
            case TypeStatement.OwnerTo set ->
                new Owners(ddl.access()).set(ddl.catalog().rights().on(type), set.role());
            default -> new DomainDefinitions(ddl).alter(type, statement);
        }
    }

    private void addLabel(Relation type, TypeStatement.AddLabel add) {
        List<String> labels = labels(type);
        if (add.ifNotExists() && labels.contains(add.label())) {
            ddl.script().skip(true, SqlState.DUPLICATE_OBJECT, taken(add.label()));
            return;
        }
        requireNew(labels, add.label(), SqlState.DUPLICATE_OBJECT);
        String neighbour = add.neighbour();
        labels.add(
                neighbour == null ? labels.size() : indexOf(labels, neighbour) + (add.before() ? 0 : 1), add.label());
        keep(type, labels);
    }

    private void renameLabel(Relation type, String from, String to) {
        List<String> labels = labels(type);
        labels.set(indexOf(labels, from), requireNew(labels, to, SqlState.DUPLICATE_OBJECT));
        keep(type, labels);
        new TypeUses(ddl, type).followLabel(from, to);
    }

    private static List<String> labels(Relation type) {
        if (type.userType().domain()) {
            throw SqlState.WRONG_OBJECT_TYPE.error("%s is not an enum", type.name());
        }
        return new ArrayList<>(type.userType().labels());
    }

    private void keep(Relation type, List<String> labels) {
        ddl.keep(type, type.declared().withUserType(type.userType().withLabels(labels)));
    }

    private static int indexOf(List<String> labels, String label) {
        if (!labels.contains(label)) {
            throw SqlException.invalidParameter("\"%s\" is not an existing enum label".formatted(label));
        }
        return labels.indexOf(label);
    }

    private static String requireNew(List<String> labels, String label, SqlState duplicate) {
        if (label.getBytes(UTF_8).length > LONGEST_LABEL) {
            throw SqlState.INVALID_NAME
                    .error("invalid enum label \"%s\"", label)
                    .withDetail("Labels must be %d bytes or less.".formatted(LONGEST_LABEL));
        }
        if (labels.contains(label)) {
            throw duplicate.error(taken(label));
        }
        return label;
    }

    private static String taken(String label) {
        return "enum label \"%s\" already exists".formatted(label);
    }

    private void move(Relation type, QualifiedName to) {
        put(to, type.columns().getFirst().type(), type.declared());
        ddl.drop(type);
        ddl.then(to, (next, moved) -> new TypeUses(next, moved).followMove(type));
    }
}
