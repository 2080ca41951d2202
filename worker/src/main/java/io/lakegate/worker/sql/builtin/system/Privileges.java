package io.lakegate.worker.sql.builtin.system;

import io.lakegate.config.Role;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Acl;
import io.lakegate.worker.sql.declared.ObjectKind;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Roles;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.schema.Sequences;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The has_*_privilege functions, and pg_has_role. */
public final class Privileges {
    private static final String GRANTABLE = " WITH GRANT OPTION";
    private static final String ADMIN = " WITH ADMIN OPTION";

    /** Monitoring tools ask whether they are members of these, and Lakegate has none of what they would open. */
    private static final Set<String> ABSENT_ROLES = Set.of("""
            pg_monitor pg_read_all_settings pg_read_all_stats pg_stat_scan_tables pg_signal_backend \
            pg_checkpoint pg_read_server_files pg_write_server_files pg_execute_server_program""".split(" ", -1));

    private static final Set<String> SYSTEM_COLUMNS = Set.of("tableoid", "cmax", "xmax", "cmin", "xmin", "ctid");

    private Privileges() {}

    /** Whom a call asks about, and the arguments that name the object. */
    private record Question(Environment environment, Catalog catalog, Principal role, List<Datum> object) {
        Optional<String> name() {
            return object.getFirst() instanceof Datum.Text text ? Optional.of(text.value()) : Optional.empty();
        }

        long oid() {
            return ((Datum.Int) object.getFirst()).value();
        }

        long oid(BaseType type) {
            return name().map(name -> References.find(catalog, type, name)).orElseGet(this::oid);
        }

        /** For what cannot be granted, and so is open to all or to superusers. */
        Answer fixed(boolean isOpen) {
            return (_, grantable) -> role.isSuperuser() || (isOpen && !grantable);
        }

        /** @param columns the grants on the columns that count beside those on the whole object */
        Answer on(Securable subject, Collection<Acl> columns) {
            return (word, grantable) -> {
                Privilege privilege = Privilege.named(word).orElseThrow();
                if (!isPossible(role, subject, privilege)) {
                    return false;
                }
                return grantable
                        ? role.owns(subject)
                                || role.grantOptions(subject).contains(privilege)
                                || columns.stream()
                                        .anyMatch(acl ->
                                                acl.options(role.inherited()).contains(privilege))
                        : role.has(subject, privilege)
                                || columns.stream().anyMatch(acl -> acl.gives(role.inherited(), privilege));
            };
        }

        Answer on(Securable subject) {
            return on(subject, List.of());
        }
    }

    private interface Answer {
        boolean has(String privilege, boolean grantable);
    }

    /** Gives nothing if an OID names no object. */
    private interface Kind extends Function<Question, Optional<Answer>> {}

    static void addTo(RuleBook rules) {
        Set<String> usage = Set.of("USAGE");
        add(
                rules,
                "has_table_privilege",
                words(ObjectKind.TABLE),
                question -> relation(question).map(found -> question.on(securable(question.catalog(), found))));
        add(
                rules,
                "has_any_column_privilege",
                words(ObjectKind.COLUMN),
                question -> relation(question)
                        .map(found -> securable(question.catalog(), found))
                        .map(table ->
                                question.on(table, table.access().columns().values())));
        add(rules, "has_column_privilege", words(ObjectKind.COLUMN), Privileges::onColumn);
        add(rules, "has_schema_privilege", words(ObjectKind.SCHEMA), Privileges::onSchema);
        add(rules, "has_database_privilege", Set.of("CONNECT", "CREATE", "TEMP", "TEMPORARY"), Privileges::onDatabase);
        add(rules, "has_sequence_privilege", words(ObjectKind.SEQUENCE), Privileges::onSequence);
        add(rules, "has_function_privilege", words(ObjectKind.FUNCTION), Privileges::onFunction);
        add(rules, "has_type_privilege", usage, Privileges::onType);
        add(rules, "has_language_privilege", usage, Privileges::onLanguage);
        add(rules, "has_tablespace_privilege", Set.of("CREATE"), question -> {
            boolean exists = isDefaultTablespace(question.object().getFirst());
            return exists
                    ? Optional.of(question.fixed(question.role().level().includes(Role.WRITE)))
                    : absent(question, "tablespace");
        });
        add(rules, "has_server_privilege", usage, question -> absent(question, "server"));
        add(rules, "has_foreign_data_wrapper_privilege", usage, question -> absent(question, "foreign-data wrapper"));
        add(
                rules,
                "has_parameter_privilege",
                Set.of("SET", "ALTER SYSTEM"),
                question -> Optional.of(question.fixed(false)));
        add(rules, "pg_has_role", Set.of("MEMBER", "USAGE"), Privileges::onRole);
    }

    /** Whatever is granted, nobody changes a Delta table or the system's, and a read user changes nothing in the lake. */
    public static boolean isPossible(Principal role, Securable object, Privilege privilege) {
        Relation relation = object.relation();
        if (relation != null && !relation.origin().isWritable()) {
            return privilege == Privilege.SELECT;
        }
        return role.level() != Role.READ
                || role.hasByLevel(object.kind(), privilege)
                || (relation != null && relation.origin() == Relation.Origin.TEMPORARY);
    }

    private static Set<String> words(ObjectKind kind) {
        return kind.privileges().stream().map(Privilege::name).collect(Collectors.toSet());
    }

    private static void add(RuleBook rules, String name, Set<String> known, Kind kind) {
        int parts = name.equals("has_column_privilege") ? 2 : 1;
        boolean isOfRoles = name.equals("pg_has_role");
        Function<String, List<Asked>> parser = list -> asked(list, known, isOfRoles);
        rules.ofCatalog(name + "(*)", arguments -> {
            Catalog catalog = arguments.catalog();
            int last = arguments.count() - 1;
            Principal role = last > parts
                    ? catalog.rights().of(role(catalog, arguments.get(0), !isOfRoles))
                    : catalog.rights().current();
            Optional<Answer> answer = kind.apply(new Question(
                    arguments.environment(), catalog, role, arguments.values().subList(last - parts, last)));
            List<Asked> asked = arguments.parsed(last, parser);
            return answer.map(it -> asked.stream().anyMatch(each -> it.has(each.privilege(), each.grantable())))
                    .orElse(null);
        });
    }

    private record Asked(String privilege, boolean grantable) {}

    private static List<Asked> asked(String list, Set<String> known, boolean isOfRoles) {
        List<Asked> all = new ArrayList<>();
        for (String written : list.split(",", -1)) {
            String words = written.strip().toUpperCase(Locale.ROOT);
            String option = isOfRoles && words.endsWith(ADMIN) ? ADMIN : words.endsWith(GRANTABLE) ? GRANTABLE : "";
            String privilege = words.substring(0, words.length() - option.length());
            if (!known.contains(privilege)) {
                throw SqlState.INVALID_PARAMETER_VALUE.error("unrecognized privilege type: \"%s\"", written.strip());
            }
            all.add(new Asked(privilege, !option.isEmpty()));
        }
        return all;
    }

    /** An OID that names no role has what everybody has. */
    private static String role(Catalog catalog, Datum role, boolean takesPublic) {
        if (role instanceof Datum.Text(String name) && takesPublic && name.equals("public")) {
            return Acl.PUBLIC;
        }
        long oid =
                role instanceof Datum.Text(String name) ? ObjectNames.role(catalog, name) : ((Datum.Int) role).value();
        return catalog.rights().names().name(oid).orElse(Acl.PUBLIC);
    }

    private static Optional<Relation> relation(Question question) {
        return ObjectFunctions.relation(question.catalog(), question.object().getFirst());
    }

    /** An index has its table's owner, and no grants. */
    private static Securable securable(Catalog catalog, Relation relation) {
        if (relation.kind() != Relation.Kind.INDEX) {
            return catalog.rights().on(relation);
        }
        Securable table = catalog.rights()
                .on(catalog.constraints().entry(relation.oid()).orElseThrow().table());
        return new Securable(
                ObjectKind.TABLE,
                "index",
                relation.name(),
                table.record(),
                Access.NONE,
                table.owner(),
                table.initial(),
                relation);
    }

    private static Optional<Answer> onColumn(Question question) {
        Datum column = question.object().getLast();
        return relation(question).flatMap(relation -> {
            Securable table = securable(question.catalog(), relation);
            if ((column instanceof Datum.Text text && SYSTEM_COLUMNS.contains(text.value()))
                    || (column instanceof Datum.Int number && number.value() < 0)) {
                return Optional.of(question.on(table));
            }
            Optional<Attribute> found = column instanceof Datum.Text(String name)
                    ? Optional.of(relation.requireColumn(name))
                    : relation.column((int) ((Datum.Int) column).value());
            return found.map(it -> question.on(table, List.of(table.access().column(it.name()))));
        });
    }

    private static Optional<Answer> onSequence(Question question) {
        return relation(question).map(sequence -> {
            Sequences.definition(sequence);
            return question.on(question.catalog().rights().on(sequence));
        });
    }

    private static Optional<Answer> onSchema(Question question) {
        Catalog catalog = question.catalog();
        Optional<Namespace> found = question.name()
                .map(name -> ObjectNames.namespace(catalog, name))
                .or(() -> catalog.namespace(question.oid()));
        return found.map(schema -> (privilege, grantable) -> {
            boolean creates = privilege.equals("CREATE");
            if (creates && schema.oid() == Oids.TEMPORARY_SCHEMA) {
                return question.on(catalog.rights().onDatabase()).has("TEMPORARY", grantable);
            }
            boolean isFixed = schema.isSystem() || schema.oid() == Oids.DELTA_SCHEMA;
            return !(creates && isFixed)
                    && question.on(catalog.rights().on(schema)).has(privilege, grantable);
        });
    }

    private static Optional<Answer> onDatabase(Question question) {
        Catalog catalog = question.catalog();
        return isDatabase(catalog, question.object().getFirst())
                ? Optional.of(question.on(catalog.rights().onDatabase()))
                : Optional.empty();
    }

    /** Another database's name is an error, whether or not the gateway serves it. */
    static boolean isDatabase(Catalog catalog, Datum nameOrOid) {
        if (nameOrOid instanceof Datum.Text(String name) && !name.equals(catalog.database())) {
            throw SqlException.missing(SqlState.INVALID_CATALOG_NAME, "database", name);
        }
        return !(nameOrOid instanceof Datum.Int oid) || oid.value() == Oids.DATABASE;
    }

    static boolean isDefaultTablespace(Datum nameOrOid) {
        return Set.of(new Datum.Text("pg_default"), new Datum.Int(Oids.DEFAULT_TABLESPACE))
                .contains(nameOrOid);
    }

    /** A macro has no OID, and its name stands for all its forms. */
    private static Optional<Answer> onFunction(Question question) {
        Optional<List<String>> macro = question.name()
                .filter(signature -> signature.contains("("))
                .map(signature -> ObjectNames.split(signature.substring(0, signature.indexOf('('))))
                .filter(name ->
                        BuiltIns.FUNCTIONS.named(question.catalog(), name).isEmpty())
                .filter(question.environment()::hasMacro);
        return macro.map(name -> question.on(question.catalog().rights().onMacro(name.getLast())))
                .or(() -> BuiltIns.FUNCTIONS
                        .withOid(question.oid(BaseType.REGPROCEDURE))
                        .map(_ -> question.fixed(true)));
    }

    /** An array type, whose OID follows its element's, has that type's privileges. */
    private static Optional<Answer> onType(Question question) {
        Catalog catalog = question.catalog();
        long oid = question.oid(BaseType.REGTYPE);
        return catalog.type(oid)
                .or(() -> catalog.type(oid - 1))
                .map(type -> question.on(catalog.rights().on(type)))
                .or(() -> TypeText.format(catalog, oid, null).map(_ -> question.fixed(true)));
    }

    private static Optional<Answer> onLanguage(Question question) {
        Optional<BuiltIns.Row> language = question.name().isPresent()
                ? BuiltIns.LANGUAGES.named(question.name().get()).stream().findFirst()
                : BuiltIns.LANGUAGES.withOid(question.oid());
        return language.isPresent() ? Optional.of(question.fixed(true)) : absent(question, "language");
    }

    private static Optional<Answer> onRole(Question question) {
        if (question.name().filter(ABSENT_ROLES::contains).isPresent()) {
            return Optional.of((_, _) -> false);
        }
        Roles roles = question.catalog().rights().roles();
        Principal member = question.role();
        String role = role(question.catalog(), question.object().getFirst(), false);
        if (member.isSuperuser() || role.equals(Acl.PUBLIC)) {
            return Optional.of(question.fixed(false));
        }
        return Optional.of((privilege, asAdmin) -> asAdmin
                ? roles.isAdmin(member.name(), role)
                : privilege.equals("USAGE") ? member.inherited().contains(role) : roles.isMember(member.name(), role));
    }

    private static Optional<Answer> absent(Question question, String kind) {
        Optional<String> name = question.name();
        if (name.isPresent()) {
            throw SqlException.missing(SqlState.UNDEFINED_OBJECT, kind, name.get());
        }
        return Optional.empty();
    }
}
