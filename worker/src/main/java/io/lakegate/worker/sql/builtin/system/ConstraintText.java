package io.lakegate.worker.sql.builtin.system;

import static io.lakegate.worker.sql.syntax.Keywords.quoteIfNeeded;

import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.RowSecurity;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
import io.lakegate.worker.sql.rules.JavaFunction;
import io.lakegate.worker.sql.rules.RuleBook;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.ConstraintList;
import io.lakegate.worker.sql.schema.ConstraintList.Entry;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Keywords;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints constraints and indexes as the statements that would make them. */
final class ConstraintText {
    private ConstraintText() {}

    static void addTo(RuleBook rules) {
        rules.lookup("pg_get_constraintdef(*)", arguments -> {
            Catalog catalog = arguments.catalog();
            boolean pretty = arguments.flag(1);
            return catalog.constraints()
                    .constraint(arguments.integer(0))
                    .map(entry -> constraint(catalog, entry.constraint(), pretty))
                    .or(() -> catalog.schemas().types().stream()
                            .flatMap(domain -> domain.declared().constraints().stream())
                            .filter(check -> Oids.constraint(check.oid()) == arguments.integer(0))
                            .map(check -> "CHECK (" + TypeText.condition(check, pretty)
                                    + (check.status().validated() ? ")" : ") NOT VALID"))
                            .findFirst());
        });
        rules.lookup("pg_get_indexdef(*)", a -> {
            int column = a.count() > 1 ? a.int4(1) : 0;
            boolean pretty = a.flag(2);
            return index(a).map(entry ->
                    column == 0 ? index(a.catalog(), entry, pretty) : column(entry.constraint(), column, pretty));
        });
        JavaFunction expression = a -> SequenceNames.shown(a.catalog(), a.bool(2) ? prettier(a) : a.text(0));
        rules.ofCatalog("pg_get_expr(pg_node_tree,oid,bool)", expression);
        rules.lookup(
                "pg_index_column_has_property(*)",
                a -> index(a).map(entry -> entry.constraint().parts())
                        .filter(parts -> a.int4(1) > 0 && a.int4(1) <= parts.size())
                        .map(parts -> property(parts.get(a.int4(1) - 1).order(), a.text(2))));
        rules.lookup(
                "_pg_index_position(*)",
                a -> index(a).flatMap(entry -> entry.table()
                                .column(a.int4(1))
                                .map(column -> entry.constraint().keyColumns().indexOf(column.name()) + 1))
                        .filter(position -> position > 0));
    }

    /** The catalog holds an expression in its plain form, and the pretty one is beside that in the table's record. */
    private static String prettier(Arguments arguments) {
        String plain = arguments.text(0);
        Optional<Relation> table = arguments.catalog().relation(arguments.integer(1));
        Stream<List<Constraint.Shown>> ofPolicies = table.stream()
                .flatMap(found -> arguments.catalog().rights().on(found).access().rows().policies().stream())
                .flatMap(RowSecurity.Policy::conditions)
                .map(condition -> List.of(condition.shown()));
        Stream<List<Constraint.Shown>> ofConstraints = table.stream()
                .flatMap(found -> found.constraints().stream())
                .flatMap(constraint -> Stream.of(
                        Stream.ofNullable(constraint.shown()).toList(),
                        constraint.parts().stream()
                                .flatMap(part -> Stream.ofNullable(part.computed()))
                                .map(Constraint.Computed::shown)
                                .toList()));
        return Stream.concat(ofConstraints, ofPolicies)
                .filter(expressions -> text(expressions, false).equals(plain))
                .map(expressions -> text(expressions, true))
                .findFirst()
                .orElse(plain);
    }

    private static String text(List<Constraint.Shown> expressions, boolean pretty) {
        return expressions.stream()
                .map(shown -> shown.text(pretty, Keywords::quoteIfNeeded))
                .collect(Collectors.joining(", "));
    }

    private static Optional<Entry> index(Arguments arguments) {
        ConstraintList all = arguments.catalog().constraints();
        return all.entry(arguments.integer(0))
                .filter(entry -> entry.constraint().index() != null);
    }

    private static @Nullable Boolean property(Constraint.Order order, String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "asc" -> !order.descending();
            case "desc" -> order.descending();
            case "nulls_first" -> order.nullsFirst();
            case "nulls_last" -> !order.nullsFirst();
            case "orderable", "returnable", "search_array", "search_nulls" -> true;
            case "distance_orderable" -> false;
            default -> null;
        };
    }

    private static String constraint(Catalog catalog, Constraint constraint, boolean pretty) {
        String key = Keywords.list(constraint.keyColumns());
        String body = switch (constraint.kind()) {
            case PRIMARY_KEY -> "PRIMARY KEY " + key + included(constraint);
            case UNIQUE, UNIQUE_INDEX, INDEX -> "UNIQUE" + nulls(constraint) + " " + key + included(constraint);
            case CHECK ->
                "CHECK (" + Objects.requireNonNull(constraint.shown()).text(pretty, Keywords::quoteIfNeeded) + ")";
            case FOREIGN_KEY ->
                "FOREIGN KEY " + key + reference(catalog, Objects.requireNonNull(constraint.reference()));
        };
        Constraint.Status status = constraint.status();
        return body
                + (status.noInherit() ? " NO INHERIT" : "")
                + (status.deferrable() ? " DEFERRABLE" : "")
                + (status.deferred() ? " INITIALLY DEFERRED" : "")
                + (status.validated() ? "" : " NOT VALID");
    }

    private static String reference(Catalog catalog, Constraint.Reference reference) {
        ConstraintList all = catalog.constraints();
        return " REFERENCES "
                + catalog.nameOf(all.referenced(reference).table())
                + Keywords.list(all.referencedColumns(reference))
                + (reference.matchFull() ? " MATCH FULL" : "")
                + (reference.onUpdate().equals("NO ACTION") ? "" : " ON UPDATE " + reference.onUpdate())
                + (reference.onDelete().equals("NO ACTION") ? "" : " ON DELETE " + reference.onDelete())
                + (reference.cleared().isEmpty() ? "" : " " + Keywords.list(reference.cleared()));
    }

    private static String index(Catalog catalog, Entry entry, boolean pretty) {
        Constraint constraint = entry.constraint();
        Constraint.Index index = Objects.requireNonNull(constraint.index());
        Relation table = entry.table();
        String schema = table.origin() == Relation.Origin.TEMPORARY ? "pg_temp" : table.schema();
        String on = pretty ? catalog.nameOf(table) : Keywords.qualified(schema, table.name());
        Stream<String> options = index.options().stream().map(ConstraintText::option);
        Constraint.Shown where = constraint.shown();
        return (constraint.kind().isKey() ? "CREATE UNIQUE" : "CREATE")
                + " INDEX %s ON %s USING %s ".formatted(quoteIfNeeded(constraint.name()), on, index.method())
                + enclosed(constraint.parts().stream().map(part -> part(part, pretty) + order(part.order())))
                + included(constraint)
                + nulls(constraint)
                + (index.options().isEmpty() ? "" : " WITH " + enclosed(options))
                + (where == null ? "" : " WHERE " + where.text(pretty, Keywords::quoteIfNeeded));
    }

    private static String column(Constraint index, int number, boolean pretty) {
        Stream<String> keys = index.parts().stream().map(part -> part(part, pretty));
        List<String> all = Stream.concat(keys, index.included().stream().map(Keywords::quoteIfNeeded))
                .toList();
        return number > 0 && number <= all.size() ? all.get(number - 1) : "";
    }

    private static String part(Constraint.Part part, boolean pretty) {
        Constraint.Computed computed = part.computed();
        if (computed == null) {
            return quoteIfNeeded(Objects.requireNonNull(part.column()));
        }
        String text = computed.shown().text(pretty, Keywords::quoteIfNeeded);
        return computed.call() ? text : "(" + text + ")";
    }

    private static String order(Constraint.Order order) {
        String nulls = order.nullsFirst() ? " NULLS FIRST" : " NULLS LAST";
        return (order.collation() == null ? "" : " COLLATE " + quoteIfNeeded(order.collation()))
                + (order.operatorClass() == null ? "" : " " + order.operatorClass())
                + (order.descending() ? " DESC" : "")
                + (order.nullsFirst() == order.descending() ? "" : nulls);
    }

    private static String option(String option) {
        String[] sides = option.split("=", 2);
        Sql quoted = Sql.literal(sides[1]);
        return quoteIfNeeded(sides[0]) + "=" + (quoteIfNeeded(sides[1]).equals(sides[1]) ? sides[1] : quoted.text());
    }

    private static String nulls(Constraint key) {
        return key.nullsNotDistinct() ? " NULLS NOT DISTINCT" : "";
    }

    private static String included(Constraint index) {
        return index.included().isEmpty() ? "" : " INCLUDE " + Keywords.list(index.included());
    }

    private static String enclosed(Stream<String> items) {
        return items.collect(Collectors.joining(", ", "(", ")"));
    }
}
