package io.lakegate.worker.sql.builtin.system;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.reference.ReferenceTable;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.UpdatableView;
import io.lakegate.worker.sql.syntax.Keywords;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Functions that describe the database's objects. Like PostgreSQL's, most give NULL for an OID that names nothing. */
final class ObjectFunctions {
    private static final long BTREE = 403;

    /** Of btree, which has them all, and of hash, gist, gin, spgist and brin. */
    private static final Map<Long, Set<String>> METHOD_PROPERTIES = Map.ofEntries(
            Map.entry(BTREE, Set.of("can_order", "can_unique", "can_multi_col", "can_exclude", "can_include")),
            Map.entry(405L, Set.of("can_exclude")),
            Map.entry(783L, Set.of("can_multi_col", "can_exclude", "can_include")),
            Map.entry(2742L, Set.of("can_multi_col")),
            Map.entry(4000L, Set.of("can_exclude", "can_include")),
            Map.entry(3580L, Set.of("can_multi_col")));

    /** The places in pg_proc's reference table of what is printed for a function. */
    private static final int ARGUMENTS = 25;

    private static final int RESULT = 26;

    /** The bits of INSERT, UPDATE and DELETE in the answer of pg_relation_is_updatable. */
    private static final int EVERY_WRITE = 28;

    private ObjectFunctions() {}

    static void addTo(RuleBook rules) {
        definitions(rules);
        visibility(rules);
        rules.ofCatalog("obj_description(*)", ObjectFunctions::description);
        rules.lookup(
                "col_description(*)",
                arguments -> relation(arguments)
                        .map(relation -> arguments.int4(1) == 0
                                ? relation.comment()
                                : relation.column(arguments.int4(1))
                                        .map(Attribute::comment)
                                        .orElse(null)));
        rules.ofCatalog(
                "pg_get_userbyid(*)",
                arguments -> arguments
                        .catalog()
                        .roleName(arguments.integer(0))
                        .orElseGet(() -> "unknown (OID=" + arguments.integer(0) + ")"));
        rules.ofCatalog(
                "pg_my_temp_schema()",
                arguments -> arguments
                        .catalog()
                        .namespace("pg_temp")
                        .map(Namespace::oid)
                        .orElse(0L));
        rules.lookup(
                "pg_relation_is_publishable(*)",
                arguments -> relation(arguments)
                        .map(relation ->
                                relation.kind() == Relation.Kind.TABLE && relation.origin() == Relation.Origin.LAKE));
        rules.ofCatalog(
                "pg_relation_is_updatable(*)", arguments -> updatable(arguments).isPresent() ? EVERY_WRITE : 0);
        rules.ofCatalog("pg_column_is_updatable(*)", ObjectFunctions::isUpdatableColumn);
        // A session sees no other's temporary schema, and no table has row security, partitions or counters.
        rules.sql("pg_is_other_temp_schema(oid) row_security_active(*)", "CASE WHEN $1 IS NOT NULL THEN false END");
        rules.sql("pg_partition_ancestors(regclass) pg_partition_tree(regclass)", "[]");
        // These list control files on the server's disk, and there are none.
        rules.java("pg_available_extensions() pg_available_extension_versions()", _ -> List.of());
        rules.java(
                "pg_indexam_has_property(oid,text)",
                arguments -> methodProperty(arguments.integer(0), arguments.text(1)));
        rules.sql("pg_stat_get_numscans(oid)", "CASE WHEN $1 IS NOT NULL THEN 0 END");
        rules.sql("pg_tablespace_location(oid)", "CASE WHEN $1 IS NOT NULL THEN '' END");
        rules.java(
                "pg_get_keywords()",
                _ -> ReferenceTable.KEYWORDS.rows().stream()
                        .map(ObjectFunctions::keyword)
                        .toList());
        rules.java(
                "pg_timezone_names()",
                _ -> FixedRows.zones(seconds -> seconds + " seconds").stream()
                        .map(Arrays::asList)
                        .toList());
        rules.java(
                "pg_options_to_table(_text)",
                arguments -> arguments.array(0).stream()
                        .map(option -> Arrays.asList(
                                Arrays.copyOf(((Datum.Text) option).value().split("=", 2), 2)))
                        .toList());
    }

    private static @Nullable Boolean methodProperty(long method, String property) {
        Set<String> has = METHOD_PROPERTIES.get(method);
        String name = Lexer.fold(property);
        boolean known = requireNonNull(METHOD_PROPERTIES.get(BTREE)).contains(name);
        return (has == null || !known) ? null : has.contains(name);
    }

    private static void definitions(RuleBook rules) {
        rules.lookup(
                "pg_get_viewdef(*)",
                arguments -> relation(arguments).flatMap(view -> ViewText.of(arguments.catalog(), view)));
        rules.ofCatalog("pg_get_ruledef(*)", ObjectFunctions::rule);
        rules.java(
                "pg_get_function_arguments(oid)",
                arguments -> printed(arguments, ARGUMENTS).orElse(null));
        rules.java(
                "pg_get_function_result(oid)",
                arguments -> printed(arguments, RESULT).orElse(null));
        rules.java(
                "pg_get_function_identity_arguments(oid)",
                arguments -> printed(arguments, ARGUMENTS)
                        .map(text -> text.replaceAll(" DEFAULT [^,]*", ""))
                        .orElse(null));
        rules.java("pg_get_functiondef(oid)", arguments -> {
            if (printed(arguments, RESULT).isPresent()) {
                throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "a built-in function has no definition to show");
            }
            return null;
        });
        // No object of these kinds exists, so no OID names one.
        rules.sql("""
                pg_get_triggerdef(*) pg_get_partkeydef(*) \
                pg_get_partition_constraintdef(*) pg_partition_root(*) pg_get_statisticsobjdef(*) \
                pg_get_statisticsobjdef_columns(*) pg_get_statisticsobjdef_expressions(*) pg_get_function_sqlbody(*) \
                pg_get_replica_identity_index(*) pg_index_has_property(*) \
                pg_relation_filenode(*) pg_relation_filepath(*) shobj_description(*) \
                pg_statistics_obj_is_visible(*) pg_conversion_is_visible(*) pg_ts_config_is_visible(*) \
                pg_ts_dict_is_visible(*) pg_ts_parser_is_visible(*) pg_ts_template_is_visible(*)""", "NULL");
    }

    private static void visibility(RuleBook rules) {
        rules.lookup("pg_table_is_visible(*)", arguments -> relation(arguments).map(arguments.catalog()::isVisible));
        rules.ofCatalog("pg_type_is_visible(*)", arguments -> {
            Catalog catalog = arguments.catalog();
            return isVisible(BuiltIns.TYPES, arguments)
                    .or(() -> TypeText.relationOf(catalog, arguments.integer(0))
                            .or(() -> catalog.type(arguments.integer(0)))
                            .or(() -> catalog.type(arguments.integer(0) - 1))
                            .map(catalog::isVisible))
                    .orElse(null);
        });
        rules.lookup("pg_function_is_visible(*)", arguments -> isVisible(BuiltIns.FUNCTIONS, arguments));
        rules.java("pg_operator_is_visible(oid)", arguments -> trueIfIn(BuiltIns.OPERATORS, arguments));
        rules.java("pg_collation_is_visible(oid)", arguments -> trueIfIn(BuiltIns.COLLATIONS, arguments));
        rules.java("pg_opclass_is_visible(oid)", arguments -> trueIfIn(BuiltIns.OPERATOR_CLASSES, arguments));
        rules.java("pg_opfamily_is_visible(oid)", arguments -> trueIfIn(BuiltIns.OPERATOR_FAMILIES, arguments));
    }

    private static Optional<Boolean> isVisible(BuiltIns objects, Arguments arguments) {
        return objects.withOid(arguments.integer(0)).map(row -> BuiltIns.isVisible(arguments.catalog(), row));
    }

    private static @Nullable Boolean trueIfIn(BuiltIns objects, Arguments arguments) {
        return objects.withOid(arguments.integer(0)).map(_ -> true).orElse(null);
    }

    private static Optional<Relation> relation(Arguments arguments) {
        return relation(arguments.catalog(), arguments.get(0));
    }

    /** A name that means nothing is an error, and such an OID is not. */
    static Optional<Relation> relation(Catalog catalog, Datum nameOrOid) {
        return nameOrOid instanceof Datum.Text name
                ? Optional.of(ObjectNames.relation(catalog, name.value()))
                : catalog.relation(((Datum.Int) nameOrOid).value());
    }

    private static Optional<UpdatableView> updatable(Arguments arguments) {
        return relation(arguments).flatMap(relation -> UpdatableView.of(relation, arguments.catalog()));
    }

    private static boolean isUpdatableColumn(Arguments arguments) {
        long number = arguments.integer(1);
        return number > 0
                && updatable(arguments)
                        .filter(view -> view.layers().isEmpty()
                                || (number <= view.columns().size()
                                        && view.columns().get((int) number - 1).isPresent()))
                        .isPresent();
    }

    private static Optional<String> printed(Arguments arguments, int field) {
        return BuiltIns.FUNCTIONS
                .withOid(arguments.integer(0))
                .map(function -> function.fields().get(field));
    }

    private static @Nullable String rule(Arguments arguments) {
        Catalog catalog = arguments.catalog();
        boolean pretty = arguments.count() > 1 && arguments.bool(1);
        return catalog.relation(arguments.integer(0) - Oids.rule(0))
                .flatMap(view -> ViewText.of(catalog, view)
                        .map(query -> "CREATE RULE \"_RETURN\" AS\n    ON SELECT TO "
                                + (pretty ? catalog.nameOf(view) : Keywords.qualified(view.schema(), view.name()))
                                + " DO INSTEAD " + query))
                .orElse(null);
    }

    private static @Nullable String description(Arguments arguments) {
        Predicate<String> among =
                relation -> arguments.count() == 1 || arguments.text(1).equals(relation);
        return relation(arguments)
                .filter(_ -> among.test("pg_class"))
                .map(Relation::comment)
                .or(() -> arguments
                        .catalog()
                        .namespace(arguments.integer(0))
                        .filter(_ -> among.test("pg_namespace"))
                        .map(Namespace::comment))
                .or(() -> arguments
                        .catalog()
                        .constraints()
                        .constraint(arguments.integer(0))
                        .filter(_ -> among.test("pg_constraint"))
                        .map(entry -> entry.constraint().status().comment()))
                .or(() -> arguments
                        .catalog()
                        .type(arguments.integer(0))
                        .filter(_ -> among.test("pg_type"))
                        .map(type -> type.declared().comment()))
                .orElse(null);
    }

    private static List<String> keyword(String[] row) {
        String category = switch (row[1]) {
            case "U" -> "unreserved";
            case "C" -> "unreserved (cannot be function or type name)";
            case "T" -> "reserved (can be function or type name)";
            default -> "reserved";
        };
        return List.of(row[0], row[1], row[2], category, row[2].equals("t") ? "can be bare label" : "requires AS");
    }
}
