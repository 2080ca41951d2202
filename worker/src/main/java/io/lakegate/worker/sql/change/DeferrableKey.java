package io.lakegate.worker.sql.change;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Keywords;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A primary key or unique constraint that is checked when its rows are in the table already. */
public record DeferrableKey(Relation table, Constraint key) {
    /** How many parts of a row's key must not be NULL for it to take part. */
    public int leastParts() {
        return key.nullsNotDistinct() ? 0 : key.keyColumns().size();
    }

    /** In PostgreSQL's SQL: the first key of {@link KeyQuery#RELATION} that two rows have. */
    public Sql repeated() {
        List<String> columns = key.keyColumns();
        Sql equality = key.nullsNotDistinct() ? Sql.of("IS NOT DISTINCT FROM") : Sql.of("=");
        Sql match = Sql.join(
                " AND ",
                IntStream.range(0, columns.size()).boxed().toList(),
                i -> Sql.of("t.$1 $2 k.$3", Sql.name(columns.get(i)), equality, Sql.name(KeyQuery.part(i))));
        Sql twice = Sql.of(
                """
                SELECT $1 FROM $2 AS t WHERE EXISTS (SELECT 1 FROM $3 AS k WHERE $4)
                GROUP BY $1 HAVING pg_catalog.count(*) > 1""",
                Sql.names(columns),
                Sql.name(List.of(table.schema(), table.name())),
                Sql.name(KeyQuery.RELATION),
                match);
        return KeyQuery.first(columns.size(), Sql.of("EXISTS (SELECT 1 FROM ($1) AS t WHERE $2)", twice, match));
    }

    public SqlException violation(List<@Nullable String> values) {
        return UniqueKey.violation(
                table,
                key.name(),
                key.keyColumns().stream().map(Keywords::quoteIfNeeded).collect(Collectors.joining(", ")),
                values.stream().map(value -> Objects.toString(value, "null")).collect(Collectors.joining(", ")));
    }
}
