package io.lakegate.worker.copy;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.command.Command;
import io.lakegate.worker.sql.command.CopyTable;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.transaction.Transaction;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What PostgreSQL requires of the table and the columns that a COPY names. */
final class CopyChecks {
    private CopyChecks() {}

    /** A view may be exported too, because a Delta table is one. */
    static void requireExportable(Transaction transaction, @Nullable CopyTable table, List<String> forceQuote) {
        if (table == null) {
            return;
        }
        transaction.environment().catalog().relation(table.name()).ifPresent(relation -> {
            if (relation.kind() != Relation.Kind.VIEW) {
                requireTable(relation, "from");
            }
            forced("FORCE_QUOTE", forceQuote, relation, copied(relation, table.columns()));
        });
    }

    /** The columns that an option names, as the table spells them. */
    static List<String> forced(String option, List<String> names, Relation relation, List<Attribute> copied) {
        List<Attribute> columns = columns(relation, names);
        for (Attribute column : columns) {
            if (!copied.contains(column)) {
                throw new SqlException(
                        SqlState.INVALID_COLUMN_REFERENCE,
                        "%s column \"%s\" not referenced by COPY".formatted(option, column.name()));
            }
        }
        return columns.stream().map(Attribute::name).toList();
    }

    static void requireTable(Relation relation, String direction) {
        if (relation.kind() != Relation.Kind.TABLE) {
            throw new SqlException(
                    SqlState.WRONG_OBJECT_TYPE,
                    "cannot copy %s %s \"%s\""
                            .formatted(direction, relation.kind().noun(), relation.name()));
        }
    }

    /** DuckDB keeps the case of a name, and ignores it when matching. */
    private static List<Attribute> columns(Relation relation, List<String> names) {
        List<Attribute> columns = new ArrayList<>();
        for (String name : names) {
            Attribute column = relation.column(name)
                    .or(() -> relation.columns().stream()
                            .filter(candidate -> candidate.name().equalsIgnoreCase(name))
                            .findFirst())
                    .orElseGet(() -> relation.requireColumn(name));
            if (columns.contains(column)) {
                throw new SqlException(
                        SqlState.DUPLICATE_COLUMN, "column \"%s\" specified more than once".formatted(name));
            }
            columns.add(column);
        }
        return columns;
    }

    /** No names means all the columns but the generated ones. */
    static List<Attribute> copied(Relation relation, List<String> names) {
        List<Attribute> columns = columns(relation, names);
        for (Attribute column : columns) {
            if (column.generated()) {
                throw new SqlException(
                                SqlState.INVALID_COLUMN_REFERENCE,
                                "column \"%s\" is a generated column".formatted(column.name()))
                        .withDetail("Generated columns cannot be used in COPY.");
            }
        }
        return names.isEmpty()
                ? relation.columns().stream()
                        .filter(column -> !column.generated())
                        .toList()
                : columns;
    }

    /** The query of a COPY TO, which is the given one unless the table has generated columns. */
    static Command.Engine exported(Transaction transaction, Command.Engine query, @Nullable CopyTable table) {
        if (table == null) {
            return query;
        }
        transaction.prepareToBind(query.kind());
        return transaction
                .environment()
                .catalog()
                .relation(table.name())
                .filter(found -> !found.declared().generations().isEmpty())
                .map(found -> copied(found, table.columns()).stream()
                        .map(Attribute::name)
                        .toList())
                .map(columns -> new CopyTable(table.name(), columns, null))
                .orElse(table)
                .query();
    }
}
