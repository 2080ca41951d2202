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
public final class CopyChecks {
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
            List<Attribute> exported = columns(relation, table.columns());
            for (Attribute column : forceQuote.isEmpty() ? exported : columns(relation, forceQuote)) {
                if (!exported.contains(column)) {
                    throw new SqlException(
                            SqlState.INVALID_COLUMN_REFERENCE,
                            "FORCE_QUOTE column \"%s\" not referenced by COPY".formatted(column.name()));
                }
            }
        });
    }

    static void requireTable(Relation relation, String direction) {
        if (relation.kind() != Relation.Kind.TABLE) {
            throw new SqlException(
                    SqlState.WRONG_OBJECT_TYPE,
                    "cannot copy %s %s \"%s\""
                            .formatted(direction, relation.kind().noun(), relation.name()));
        }
    }

    /** No names means all columns. DuckDB keeps the case of a name, and ignores it when matching. */
    public static List<Attribute> columns(Relation relation, List<String> names) {
        List<Attribute> columns = new ArrayList<>();
        for (String name : names) {
            Attribute column = relation.column(name)
                    .or(() -> relation.columns().stream()
                            .filter(candidate -> candidate.name().equalsIgnoreCase(name))
                            .findFirst())
                    .orElseThrow(() -> new SqlException(
                            SqlState.UNDEFINED_COLUMN,
                            "column \"%s\" of relation \"%s\" does not exist".formatted(name, relation.name())));
            if (columns.contains(column)) {
                throw new SqlException(
                        SqlState.DUPLICATE_COLUMN, "column \"%s\" specified more than once".formatted(name));
            }
            columns.add(column);
        }
        return names.isEmpty() ? relation.columns() : columns;
    }

    /** COPY leaves generated columns out. */
    static CopyTable withoutGenerated(Transaction transaction, CopyTable named) {
        Relation table =
                transaction.environment().catalog().relation(named.name()).orElse(null);
        if (table == null || table.declared().generations().isEmpty()) {
            return named;
        }
        List<String> kept = new ArrayList<>();
        for (Attribute column : columns(table, named.columns())) {
            if (!column.generated()) {
                kept.add(column.name());
            } else if (!named.columns().isEmpty()) {
                throw new SqlException(
                                SqlState.INVALID_COLUMN_REFERENCE,
                                "column \"%s\" is a generated column".formatted(column.name()))
                        .withDetail("Generated columns cannot be used in COPY.");
            }
        }
        return new CopyTable(named.name(), kept, named.condition());
    }

    /** The query of a COPY TO, which is the given one unless the table has generated columns. */
    static Command.Engine exported(Transaction transaction, Command.Engine query, @Nullable CopyTable table) {
        if (table == null) {
            return query;
        }
        transaction.prepareToBind(query.kind());
        return withoutGenerated(transaction, table).query();
    }
}
