package io.lakegate.worker.copy;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** What PostgreSQL requires of the table and the columns that a COPY names. */
final class CopyChecks {
    private CopyChecks() {}

    /** The columns that an option names, as the table spells them. */
    static List<String> forced(String option, List<String> names, Relation relation, List<String> copied) {
        return columns(relation, names, column -> {
            if (!copied.contains(column.name())) {
                throw SqlState.INVALID_COLUMN_REFERENCE.error(
                        "%s column \"%s\" not referenced by COPY", option, column.name());
            }
        });
    }

    static void requireTable(Relation relation, String direction) {
        if (relation.kind() != Relation.Kind.TABLE) {
            throw SqlState.WRONG_OBJECT_TYPE.error(
                    "cannot copy %s %s \"%s\"", direction, relation.kind().noun(), relation.name());
        }
    }

    /** DuckDB keeps the case of a name, and ignores it when matching. */
    private static List<String> columns(Relation relation, List<String> names, Consumer<Attribute> check) {
        List<String> columns = new ArrayList<>();
        for (String name : names) {
            Attribute column = relation.column(name)
                    .or(() -> relation.columns().stream()
                            .filter(candidate -> candidate.name().equalsIgnoreCase(name))
                            .findFirst())
                    .orElseGet(() -> relation.requireColumn(name));
            if (columns.contains(column.name())) {
                throw SqlState.DUPLICATE_COLUMN.error("column \"%s\" specified more than once", name);
            }
            check.accept(column);
            columns.add(column.name());
        }
        return columns;
    }

    /** No names means all the columns but the generated ones. */
    static List<String> copied(Relation relation, List<String> names) {
        if (names.isEmpty()) {
            return relation.columns().stream()
                    .filter(column -> !column.generated())
                    .map(Attribute::name)
                    .toList();
        }
        return columns(relation, names, column -> {
            if (column.generated()) {
                throw SqlState.INVALID_COLUMN_REFERENCE
                        .error("column \"%s\" is a generated column", column.name())
                        .withDetail("Generated columns cannot be used in COPY.");
            }
        });
    }
}
