package io.lakegate.worker.sql.builtin.system;

import static io.lakegate.worker.sql.syntax.Keywords.quoteIfNeeded;

import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Arguments;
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
        rules.ofCatalog("pg_get_constraintdef(*)", arguments -> {
            Catalog catalog = arguments.catalog();
            boolean pretty = arguments.count() > 1 && arguments.bool(1);
            return catalog.constraints()
                    .constraint(arguments.integer(0))
                    .map(entry -> constraint(catalog, entry.constraint(), pretty))
                    .or(() -> catalog.schemas().types().stream()
                            .flatMap(domain -> domain.declared().constraints().stream())
                            .filter(check -> Oids.constraint(check.oid()) == arguments.integer(0))
                            .map(check -> "CHECK (" + TypeText.condition(check, pretty)
                                    + (check.status().validated() ? ")" : ") NOT VALID"))
                            .findFirst())
                    .orElse(null);
        });
        rules.ofCatalog("pg_get_indexdef(*)", arguments -> {
            int column = arguments.count() > 1 ? arguments.int4(1) : 0;
            boolean pretty = arguments.count() > 1 && arguments.bool(2);
            return index(arguments)
                    .map(entry -> column == 0
                            ? index(arguments.catalog(), entry, pretty)
                            : column(entry.constraint(), column, pretty))
                    .orElse(null);
        });
        rules.ofCatalog(
                "pg_get_expr(pg_node_tree,oid,bool)",
                arguments -> SequenceNames.shown(
                        arguments.catalog(), arguments.bool(2) ? prettier(arguments) : arguments.text(0)));
        rules.lookup(
                "pg_index_column_has_property(*)",
                arguments -> index(arguments)
                        .map(entry -> entry.constraint().parts())
                        .filter(parts -> arguments.int4(1) > 0 && arguments.int4(1) <= parts.size())
                        .map(parts -> property(parts.get(arguments.int4(1) - 1).order(), arguments.text(2))));
        rules.lookup(
                "_pg_index_position(*)",
                arguments -> index(arguments)
                        .flatMap(entry -> entry.table()
                                .column(arguments.int4(1))
                                .map(column -> entry.constraint().keyColumns().indexOf(column.name()) + 1))
                        .filter(position -> position > 0));
    }

    /** The catalog holds an expression in its plain form, and the pretty one is beside that in the table's record. */
    private static String prettier(Arguments arguments) {
        String plain = arguments.text(0);
        return arguments.catalog().relation(arguments.integer(1)).stream()
                .flatMap(table -> table.constraints().stream())
                .flatMap(constraint -> Stream.of(
                        Stream.ofNullable(constraint.shown()).toList(),
                        constraint.parts().stream()
                                .flatMap(part -> Stream.ofNullable(part.computed()))
                                .map(Constraint.Computed::shown)
                                .toList()))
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
        return arguments
                .catalog()
                .constraints()
                .entry(arguments.integer(0))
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
        return "CREATE %sINDEX %s ON %s USING %s "
                        .formatted(
                                constraint.kind().isKey() ? "UNIQUE " : "",
                                quoteIfNeeded(constraint.name()),
                                pretty ? catalog.nameOf(table) : Keywords.qualified(schema, table.name()),
                                index.method())
                + enclosed(constraint.parts().stream().map(part -> part(part, pretty) + order(part.order())))
                + included(constraint)
                + nulls(constraint)
                + (index.options().isEmpty()
                        ? ""
                        : " WITH " + enclosed(index.options().stream().map(ConstraintText::option)))
                + (constraint.shown() == null
                        ? ""
                        : " WHERE " + constraint.shown().text(pretty, Keywords::quoteIfNeeded));
    }

    private static String column(Constraint index, int number, boolean pretty) {
        return Stream.concat(
                        index.parts().stream().map(part -> part(part, pretty)),
                        index.included().stream().map(Keywords::quoteIfNeeded))
                .skip(number > 0 ? number - 1 : Long.MAX_VALUE)
                .findFirst()
                .orElse("");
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
        return quoteIfNeeded(sides[0]) + "="
                + (quoteIfNeeded(sides[1]).equals(sides[1])
                        ? sides[1]
                        : Sql.literal(sides[1]).text());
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
