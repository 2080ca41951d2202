package io.lakegate.worker.sql.builtin.system;

import io.lakegate.config.Role;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Sequences;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** The has_*_privilege functions. They answer from the user's role, since a lake has no grants. */
final class Privileges {
    private static final long PUBLIC = 0;
    private static final String GRANTABLE = " WITH GRANT OPTION";
    private static final Set<String> ON_COLUMNS = Set.of("SELECT", "INSERT", "UPDATE", "REFERENCES");
    private static final Set<String> ON_TABLES =
            Set.of("SELECT", "INSERT", "UPDATE", "REFERENCES", "DELETE", "TRUNCATE", "TRIGGER");

    /** Monitoring tools ask whether they are members of these. */
    private static final Set<String> PREDEFINED_ROLES = Set.of("""
            pg_monitor pg_read_all_settings pg_read_all_stats pg_stat_scan_tables pg_signal_backend \
            pg_read_all_data pg_write_all_data pg_checkpoint pg_read_server_files pg_write_server_files \
            pg_execute_server_program pg_database_owner""".split(" ", -1));

    private Privileges() {}

    /** Whom a call asks about, and the arguments that name the object. */
    private record Question(Catalog catalog, long role, List<Datum> object) {
        boolean isUser() {
            return role == Oids.USER;
        }

        boolean writes() {
            return isUser() && catalog.role().includes(Role.WRITE);
        }

        Optional<String> name() {
            return object.getFirst() instanceof Datum.Text text ? Optional.of(text.value()) : Optional.empty();
        }

        long oid() {
            return ((Datum.Int) object.getFirst()).value();
        }
    }

    /** Gives the test of a privilege on the object, or nothing if an OID names no object. */
    private interface Kind extends Function<Question, Optional<Predicate<String>>> {}

    static void addTo(RuleBook rules) {
        add(rules, "has_table_privilege", ON_TABLES, Privileges::onRelation);
        add(rules, "has_any_column_privilege", ON_COLUMNS, Privileges::onRelation);
        add(rules, "has_column_privilege", ON_COLUMNS, Privileges::onColumn);
        add(rules, "has_schema_privilege", Set.of("USAGE", "CREATE"), Privileges::onSchema);
        add(rules, "has_database_privilege", Set.of("CONNECT", "CREATE", "TEMP", "TEMPORARY"), Privileges::onDatabase);
        add(rules, "has_sequence_privilege", Set.of("USAGE", "SELECT", "UPDATE"), Privileges::onSequence);
        add(rules, "has_function_privilege", Set.of("EXECUTE"), Privileges::onFunction);
        add(rules, "has_type_privilege", Set.of("USAGE"), Privileges::onType);
        add(rules, "has_language_privilege", Set.of("USAGE"), Privileges::onLanguage);
        add(rules, "has_tablespace_privilege", Set.of("CREATE"), question -> {
            boolean exists = isDefaultTablespace(question.object().getFirst());
            return exists ? Optional.of(_ -> question.writes()) : absent(question, "tablespace");
        });
        add(rules, "has_server_privilege", Set.of("USAGE"), question -> absent(question, "server"));
        String wrapper = "foreign-data wrapper";
        add(rules, "has_foreign_data_wrapper_privilege", Set.of("USAGE"), question -> absent(question, wrapper));
        Set<String> onRoles = Set.of("MEMBER", "USAGE", "MEMBER WITH ADMIN OPTION", "USAGE WITH ADMIN OPTION");
        add(rules, "pg_has_role", onRoles, Privileges::onRole);
    }

    private static Optional<Predicate<String>> onRelation(Question question) {
        return relation(question).map(found -> onTable(question, found));
    }

    private static Optional<Predicate<String>> onDatabase(Question question) {
        boolean exists = isDatabase(question.catalog(), question.object().getFirst());
        return exists ? Optional.of(privilege -> !privilege.equals("CREATE") || question.writes()) : Optional.empty();
    }

    private static Optional<Predicate<String>> onSequence(Question question) {
        return relation(question)
                .map(Sequences::definition)
                .map(_ -> privilege -> privilege.equals("SELECT") || question.writes());
    }

    private static Optional<Predicate<String>> onFunction(Question question) {
        return BuiltIns.FUNCTIONS.withOid(oid(question, BaseType.REGPROCEDURE)).map(_ -> _ -> true);
    }

    private static Optional<Predicate<String>> onType(Question question) {
        long type = oid(question, BaseType.REGTYPE);
        return TypeText.format(question.catalog(), type, null).map(_ -> _ -> true);
    }

    private static void add(RuleBook rules, String name, Set<String> known, Kind kind) {
        int parts = name.equals("has_column_privilege") ? 2 : 1;
        rules.ofCatalog(name + "(*)", arguments -> {
            Catalog catalog = arguments.catalog();
            int last = arguments.count() - 1;
            long role = last > parts ? role(catalog, arguments.get(0)) : Oids.USER;
            Optional<Predicate<String>> test =
                    kind.apply(new Question(catalog, role, arguments.values().subList(last - parts, last)));
            boolean granted = false;
            for (String written : arguments.text(last).split(",", -1)) {
                String asked = written.strip().toUpperCase(Locale.ROOT);
                String privilege = asked.replace(GRANTABLE, "");
                if (!known.contains(privilege)) {
                    throw SqlState.INVALID_PARAMETER_VALUE.error(
                            "unrecognized privilege type: \"%s\"", written.strip());
                }
                boolean enough = asked.equals(privilege) || (role == Oids.USER && catalog.role() == Role.OWNER);
                granted |= role == Oids.BOOTSTRAP_ROLE
                        || (enough && test.isPresent() && test.get().test(privilege));
            }
            return test.isPresent() ? granted : null;
        });
    }

    private static long role(Catalog catalog, Datum role) {
        if (role instanceof Datum.Text(String name)) {
            return name.equals("public") ? PUBLIC : ObjectNames.role(catalog, name);
        }
        return ((Datum.Int) role).value();
    }

    private static long oid(Question question, BaseType type) {
        Optional<String> name = question.name();
        return name.isPresent() ? References.find(question.catalog(), type, name.get()) : question.oid();
    }

    private static Optional<Relation> relation(Question question) {
        return ObjectFunctions.relation(question.catalog(), question.object().getFirst());
    }

    private static Predicate<String> onTable(Question question, Relation relation) {
        return privilege -> switch (relation.origin()) {
            case SYSTEM -> privilege.equals("SELECT");
            case DELTA -> question.isUser() && privilege.equals("SELECT");
            case TEMPORARY -> question.isUser();
            case LAKE -> privilege.equals("SELECT") ? question.isUser() : question.writes();
        };
    }

    private static Optional<Predicate<String>> onColumn(Question question) {
        Datum column = question.object().getLast();
        return relation(question).flatMap(relation -> {
            Optional<Attribute> found = column instanceof Datum.Text(String name)
                    ? Optional.of(relation.requireColumn(name))
                    : relation.column((int) ((Datum.Int) column).value());
            boolean hidden = column instanceof Datum.Int number && number.value() < 0;
            return found.isPresent() || hidden ? Optional.of(onTable(question, relation)) : Optional.empty();
        });
    }

    private static Optional<Predicate<String>> onSchema(Question question) {
        Catalog catalog = question.catalog();
        return question.name()
                .map(name -> ObjectNames.namespace(catalog, name))
                .or(() -> catalog.namespace(question.oid()))
                .map(schema -> privilege -> {
                    boolean system = schema.owner() != Oids.USER;
                    if (privilege.equals("USAGE")) {
                        return question.isUser() || system || schema.oid() == Oids.PUBLIC;
                    }
                    return schema.oid() == Oids.TEMPORARY_SCHEMA
                            ? question.isUser()
                            : question.writes() && !system && schema.oid() != Oids.DELTA_SCHEMA;
                });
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

    private static Optional<Predicate<String>> onLanguage(Question question) {
        Optional<BuiltIns.Row> language = question.name().isPresent()
                ? BuiltIns.LANGUAGES.named(question.name().get()).stream().findFirst()
                : BuiltIns.LANGUAGES.withOid(question.oid());
        return language.isPresent() ? Optional.of(_ -> true) : absent(question, "language");
    }

    private static Optional<Predicate<String>> onRole(Question question) {
        if (question.name().filter(PREDEFINED_ROLES::contains).isPresent()) {
            return Optional.of(_ -> false);
        }
        Optional<String> name = question.name();
        long role = name.isPresent() ? ObjectNames.role(question.catalog(), name.get()) : question.oid();
        boolean member = role == question.role() || (role == Oids.DATABASE_OWNER && question.isUser());
        return Optional.of(privilege -> member && !privilege.endsWith("OPTION"));
    }

    private static Optional<Predicate<String>> absent(Question question, String kind) {
        Optional<String> name = question.name();
        if (name.isPresent()) {
            throw SqlException.missing(SqlState.UNDEFINED_OBJECT, kind, name.get());
        }
        return Optional.empty();
    }
}
