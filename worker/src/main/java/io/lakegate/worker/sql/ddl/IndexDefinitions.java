package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Constraint.Kind;
import io.lakegate.worker.sql.declared.Constraint.Part;
import io.lakegate.worker.sql.declared.Constraint.Status;
import io.lakegate.worker.sql.deparse.RowExpressions;
import io.lakegate.worker.sql.deparse.RowExpressions.Checked;
import io.lakegate.worker.sql.deparse.RowExpressions.Use;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.OperatorClasses;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.ConstraintSyntax;
import io.lakegate.worker.sql.syntax.ConstraintSyntax.IndexClauses;
import io.lakegate.worker.sql.syntax.Expression;
import io.lakegate.worker.sql.syntax.IndexStatement;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a table's keys and indexes from what was written. They have no name and no OID yet. */
record IndexDefinitions(Context context, Relation table, RowExpressions expressions) {
    private static final int MOST_COLUMNS = 32;
    private static final Set<BaseType> COLLATED =
            Set.of(BaseType.TEXT, BaseType.VARCHAR, BaseType.BPCHAR, BaseType.NAME);
    private static final Map<String, Set<String>> OPTIONS = Map.of(
            "btree", Set.of("fillfactor", "deduplicate_items"),
            "gist", Set.of("fillfactor", "buffering"),
            "gin", Set.of("fastupdate", "gin_pending_list_limit"),
            "brin", Set.of("pages_per_range", "autosummarize"));

    Constraint key(ConstraintSyntax.Key key, Status status) {
        if (key.adopted() != null) {
            throw context.error(
                    SqlState.FEATURE_NOT_SUPPORTED, "cannot use an existing index in CREATE TABLE", key.at());
        }
        Set<String> seen = new HashSet<>();
        for (String name : key.columns()) {
            if (!seen.add(name)) {
                String kind = key.primary() ? "primary key" : "unique";
                String message = "column \"%s\" appears twice in %s constraint".formatted(name, kind);
                throw context.error(SqlState.DUPLICATE_COLUMN, message, key.at());
            }
            requireClass("btree", null, column(name, " named in key").type());
        }
        key.clauses().included().forEach(name -> column(name, " named in key"));
        List<Part> parts = key.columns().stream().map(Part::of).toList();
        return index(key.primary() ? Kind.PRIMARY_KEY : Kind.UNIQUE, "btree", parts, key.clauses(), key.columns())
                .with(status);
    }

    Constraint index(IndexStatement.Create create) {
        String method = create.method();
        if (OperatorClasses.method(method).isEmpty()) {
            throw SqlException.missing(SqlState.UNDEFINED_OBJECT, "access method", method);
        }
        List<String> included = create.clauses().included();
        requireOf(method, create.unique(), Set.of("btree"), "unique indexes");
        requireOf(method, !included.isEmpty(), Set.of("btree", "gist", "spgist"), "included columns");
        requireOf(method, create.elements().size() > 1, Set.of("btree", "gist", "gin", "brin"), "multicolumn indexes");
        List<String> columns = new ArrayList<>();
        List<Part> parts = new ArrayList<>();
        for (IndexStatement.Element element : create.elements()) {
            requireOf(method, element.descending() || element.nullsFirst(), Set.of("btree"), "ASC/DESC options");
            parts.add(part(element, method, parts, columns));
        }
        included.forEach(name -> column(name, ""));
        Checked predicate = create.predicate() == null ? null : expressions.check(create.predicate(), Use.PREDICATE);
        if (predicate != null) {
            columns.addAll(predicate.columns());
        }
        Constraint index =
                index(create.unique() ? Kind.UNIQUE_INDEX : Kind.INDEX, method, parts, create.clauses(), columns);
        return predicate == null ? index : index.where(predicate.text(), predicate.shown());
    }

    private static Constraint index(
            Kind kind, String method, List<Part> parts, IndexClauses clauses, List<String> columns) {
        if (parts.size() + clauses.included().size() > MOST_COLUMNS) {
            throw SqlState.TOO_MANY_COLUMNS.error("cannot use more than %d columns in an index", MOST_COLUMNS);
        }
        requireOptions(method, clauses.options());
        List<String> mentioned = Stream.concat(columns.stream(), clauses.included().stream())
                .distinct()
                .toList();
        return Constraint.of(kind, parts, mentioned, Status.PLAIN)
                .with(new Constraint.Index(
                        method, clauses.included(), clauses.options(), clauses.nullsNotDistinct(), null));
    }

    static void requireOptions(String method, List<String> options) {
        for (String option : options) {
            String name = option.substring(0, option.indexOf('='));
            if (!OPTIONS.getOrDefault(method, Set.of("fillfactor")).contains(name)) {
                throw SqlException.invalidParameter("unrecognized parameter \"%s\"".formatted(name));
            }
        }
    }

    /** Adds the columns that it mentions to the list. */
    private Part part(IndexStatement.Element element, String method, List<Part> before, List<String> columns) {
        Expression value = element.expression().value();
        Checked checked = expressions.check(element.expression(), Use.INDEXED);
        columns.addAll(checked.columns());
        String collation = element.collation();
        if (collation != null && !ConstraintSyntax.COLLATIONS.contains(collation)) {
            throw SqlException.unsupported("collation \"%s\" in an index".formatted(collation));
        }
        if (collation != null && !COLLATED.contains(checked.type().base())) {
            throw SqlState.DATATYPE_MISMATCH.error(
                    "collations are not supported by type " + checked.type().sqlName());
        }
        String column = value instanceof Expression.Name name ? name.parts().getLast() : null;
        String label = ConstraintNames.firstFree(
                number -> label(value) + number,
                name -> before.stream().anyMatch(part -> part.label().equals(name)));
        String operatorClass = requireClass(method, element.operatorClass(), checked.type());
        Constraint.Order order = new Constraint.Order(
                "default".equals(collation) ? null : collation,
                operatorClass,
                element.descending(),
                element.nullsFirst());
        return column == null
                ? new Part(checked.text(), null, label, computed(checked), order)
                : new Part(Sql.name(column).text(), column, label, null, order);
    }

    static Constraint.Computed computed(Checked checked) {
        return new Constraint.Computed(
                checked.type().isOpaque() ? "text" : checked.type().name(), checked.shown(), checked.isCall());
    }

    private static String label(Expression value) {
        return switch (value) {
            case Expression.Name name -> name.parts().getLast();
            case Expression.Call call -> call.name().getLast();
            case Expression.Cast cast ->
                label(cast.operand()).equals("expr") ? cast.type().name() : label(cast.operand());
            case Expression.Collate collate -> label(collate.operand());
            case Expression.Subscript part -> label(part.operand());
            case Expression.Enclosed enclosed -> label(enclosed.part());
            case Expression.Case _ -> "case";
            case Expression.ArrayOf _ -> "array";
            default -> "expr";
        };
    }

    /** Returns the class's name, or null if it is the type's default. */
    static @Nullable String requireClass(String method, @Nullable String name, SqlType type) {
        long oid = OperatorClasses.method(method).orElseThrow();
        if (name != null && !OperatorClasses.exists(oid, name)) {
            throw SqlState.UNDEFINED_OBJECT.error(
                    "operator class \"%s\" does not exist for access method \"%s\"", name, method);
        }
        if (type.isOpaque() || type.base() == BaseType.RECORD) {
            return name;
        }
        OperatorClasses.OperatorClass found = OperatorClasses.find(oid, name, type)
                .orElseThrow(() -> name == null
                        ? SqlState.UNDEFINED_OBJECT.error(
                                "data type %s has no default operator class for access method \"%s\"",
                                type.withoutModifier().sqlName(), method)
                        : SqlState.DATATYPE_MISMATCH.error(
                                "operator class \"%s\" does not accept data type %s",
                                name, type.withoutModifier().sqlName()));
        return OperatorClasses.find(oid, null, type).equals(Optional.of(found)) ? null : name;
    }

    private static void requireOf(String method, boolean asked, Set<String> able, String feature) {
        if (asked && !able.contains(method)) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error("access method \"%s\" does not support %s", method, feature);
        }
    }

    private Attribute column(String name, String role) {
        return table.column(name)
                .orElseThrow(() -> SqlState.UNDEFINED_COLUMN.error("column \"%s\"%s does not exist", name, role));
    }
}
