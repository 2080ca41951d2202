package io.lakegate.worker.sql.builtin.system;

import static java.util.Objects.requireNonNull;

import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.input.Datum;
import io.lakegate.worker.reference.ReferenceTable;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.UpdatableView;
import io.lakegate.worker.sql.syntax.Keywords;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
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
        rules.lookup("obj_description(*)", ObjectFunctions::description);
        rules.lookup("col_description(*)", a -> relation(a).flatMap(relation -> comment(relation, a.int4(1))));
        JavaFunction userName = a ->
                a.catalog().rights().names().name(a.integer(0)).orElseGet(() -> "unknown (OID=" + a.integer(0) + ")");
        rules.ofCatalog("pg_get_userbyid(*)", userName);
        JavaFunction temporarySchema =
                a -> a.catalog().namespace("pg_temp").map(Namespace::oid).orElse(0L);
        rules.ofCatalog("pg_my_temp_schema()", temporarySchema);
        rules.lookup(
                "pg_relation_is_publishable(*)",
                a -> relation(a).map(it -> it.kind() == Relation.Kind.TABLE && it.origin() == Relation.Origin.LAKE));
        rules.ofCatalog("pg_relation_is_updatable(*)", a -> updatable(a).isPresent() ? EVERY_WRITE : 0);
        rules.ofCatalog("pg_column_is_updatable(*)", ObjectFunctions::isUpdatableColumn);
        rules.ofCatalog("row_security_active(*)", arguments -> {
            Rights rights = arguments.catalog().rights();
            return relation(arguments)
                    .map(rights::on)
                    .filter(rights.current()::obeysPolicies)
                    .isPresent();
        });
        // A session sees no other's temporary schema, and no table has partitions or counters.
        rules.sql("pg_is_other_temp_schema(oid)", "CASE WHEN $1 IS NOT NULL THEN false END");
        rules.sql("pg_partition_ancestors(regclass) pg_partition_tree(regclass)", "[]");
        // These list control files on the server's disk, and there are none.
        rules.java("pg_available_extensions() pg_available_extension_versions()", _ -> List.of());
        rules.java("pg_indexam_has_property(oid,text)", a -> methodProperty(a.integer(0), a.text(1)));
        rules.sql("pg_stat_get_numscans(oid)", "CASE WHEN $1 IS NOT NULL THEN 0 END");
        rules.sql("pg_tablespace_location(oid)", "CASE WHEN $1 IS NOT NULL THEN '' END");
        rules.java("pg_get_keywords()", _ -> each(ReferenceTable.KEYWORDS.rows(), ObjectFunctions::keyword));
        rules.java("pg_timezone_names()", _ -> each(FixedRows.zones(seconds -> seconds + " seconds"), Arrays::asList));
        rules.java("pg_options_to_table(_text)", a -> each(a.array(0), ObjectFunctions::nameAndValue));
    }

    private static <T> List<?> each(List<T> items, Function<T, List<?>> row) {
        return items.stream().map(row).toList();
    }

    private static List<String> nameAndValue(Datum option) {
        return Arrays.asList(Arrays.copyOf(((Datum.Text) option).value().split("=", 2), 2));
    }

    private static @Nullable Boolean methodProperty(long method, String property) {
        Set<String> has = METHOD_PROPERTIES.get(method);
        String name = Lexer.fold(property);
        boolean known = requireNonNull(METHOD_PROPERTIES.get(BTREE)).contains(name);
        return (has == null || !known) ? null : has.contains(name);
    }

    private static void definitions(RuleBook rules) {
        rules.lookup("pg_get_viewdef(*)", a -> relation(a).flatMap(view -> ViewText.of(a.catalog(), view)));
        rules.lookup("pg_get_ruledef(*)", ObjectFunctions::rule);
        rules.java("pg_get_function_arguments(oid)", a -> printed(a, ARGUMENTS).orElse(null));
        rules.java("pg_get_function_result(oid)", a -> printed(a, RESULT).orElse(null));
        rules.java("pg_get_function_identity_arguments(oid)", arguments -> {
            Optional<String> declared = printed(arguments, ARGUMENTS);
            return declared.map(text -> text.replaceAll(" DEFAULT [^,]*", "")).orElse(null);
        });
        rules.java("pg_get_functiondef(oid)", arguments -> {
            if (printed(arguments, RESULT).isPresent()) {
                throw SqlState.FEATURE_NOT_SUPPORTED.error("a built-in function has no definition to show");
            }
            return null;
        });
        // No object of these kinds exists, so no OID names one.
        rules.sql("""
                pg_get_triggerdef(*) pg_get_partkeydef(*) pg_get_partition_constraintdef(*) pg_partition_root(*) \
                pg_get_statisticsobjdef(*) pg_get_statisticsobjdef_columns(*) pg_get_statisticsobjdef_expressions(*) \
                pg_get_function_sqlbody(*) pg_get_replica_identity_index(*) pg_index_has_property(*) \
                pg_relation_filenode(*) pg_relation_filepath(*) shobj_description(*) \
                pg_statistics_obj_is_visible(*) pg_conversion_is_visible(*) pg_ts_config_is_visible(*) \
                pg_ts_dict_is_visible(*) pg_ts_parser_is_visible(*) pg_ts_template_is_visible(*)""", "NULL");
    }

    private static void visibility(RuleBook rules) {
        rules.lookup("pg_table_is_visible(*)", a -> relation(a).map(a.catalog()::isVisible));
        rules.lookup("pg_type_is_visible(*)", arguments -> {
            Catalog catalog = arguments.catalog();
            long oid = arguments.integer(0);
            return isVisible(BuiltIns.TYPES, arguments)
                    .or(() -> TypeText.relationOf(catalog, oid)
                            .or(() -> catalog.type(oid))
                            .or(() -> catalog.type(oid - 1))
                            .map(catalog::isVisible));
        });
        rules.lookup("pg_function_is_visible(*)", a -> isVisible(BuiltIns.FUNCTIONS, a));
        rules.java("pg_operator_is_visible(oid)", a -> trueIfIn(BuiltIns.OPERATORS, a));
        rules.java("pg_collation_is_visible(oid)", a -> trueIfIn(BuiltIns.COLLATIONS, a));
        rules.java("pg_opclass_is_visible(oid)", a -> trueIfIn(BuiltIns.OPERATOR_CLASSES, a));
        rules.java("pg_opfamily_is_visible(oid)", a -> trueIfIn(BuiltIns.OPERATOR_FAMILIES, a));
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
        UpdatableView view = number > 0 ? updatable(arguments).orElse(null) : null;
        if (view == null || view.layers().isEmpty()) {
            return view != null;
        }
        return number <= view.columns().size()
                && view.columns().get((int) number - 1).isPresent();
    }

    private static Optional<String> printed(Arguments arguments, int field) {
        Optional<BuiltIns.Row> function = BuiltIns.FUNCTIONS.withOid(arguments.integer(0));
        return function.map(row -> row.fields().get(field));
    }

    private static Optional<String> rule(Arguments arguments) {
        Catalog catalog = arguments.catalog();
        boolean pretty = arguments.flag(1);
        return catalog.relation(arguments.integer(0) - Oids.rule(0))
                .flatMap(view -> ViewText.of(catalog, view)
                        .map(query -> "CREATE RULE \"_RETURN\" AS\n    ON SELECT TO "
                                + (pretty ? catalog.nameOf(view) : Keywords.qualified(view.schema(), view.name()))
                                + " DO INSTEAD " + query));
    }

    private static Optional<String> description(Arguments arguments) {
        Catalog catalog = arguments.catalog();
        long oid = arguments.integer(0);
        Stream<String> holders = arguments.count() > 1
                ? Stream.of(arguments.text(1))
                : Stream.of("pg_class", "pg_namespace", "pg_constraint", "pg_type");
        Function<String, Optional<String>> commentIn = holder -> switch (holder) {
            case "pg_class" -> catalog.relation(oid).map(Relation::comment);
            case "pg_namespace" -> catalog.namespace(oid).map(Namespace::comment);
            case "pg_constraint" ->
                catalog.constraints()
                        .constraint(oid)
                        .map(entry -> entry.constraint().status().comment());
            case "pg_type" -> catalog.type(oid).map(type -> type.declared().comment());
            default -> Optional.empty();
        };
        return holders.flatMap(holder -> commentIn.apply(holder).stream()).findFirst();
    }

    private static Optional<String> comment(Relation relation, int column) {
        return column == 0
                ? Optional.ofNullable(relation.comment())
                : relation.column(column).map(Attribute::comment);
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
