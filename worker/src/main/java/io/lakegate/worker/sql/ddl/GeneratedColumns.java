package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.change.ChangedTable;
import io.lakegate.worker.sql.declared.Generation;
import io.lakegate.worker.sql.deparse.RowExpressions;
import io.lakegate.worker.sql.dml.RuleTranslator;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Expression;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Declares generated columns. DuckLake has them as ordinary ones, which each write computes. */
record GeneratedColumns(DdlContext ddl, Relation table) {
    /** An expression can be checked only once the table has its columns. */
    static void declareLater(DdlContext ddl, QualifiedName target, List<Definition.Column> columns) {
        for (Definition.Column column : columns) {
            Expression.Part expression = column.generation();
            if (expression != null) {
                String name = column.name().last();
                ddl.then(target, (next, table) -> new GeneratedColumns(next, table).declare(name, expression, columns));
            }
        }
    }

    private void declare(String name, Expression.Part parsed, List<Definition.Column> beside) {
        RowExpressions.Checked checked =
                new RowExpressions(ddl.context(), ddl.evaluator(), table).check(parsed, RowExpressions.Use.GENERATED);
        for (String read : checked.columns()) {
            if (table.requireColumn(read).generated()
                    || beside.stream()
                            .anyMatch(other -> other.generation() != null
                                    && other.name().last().equals(read))) {
                throw SqlState.INVALID_OBJECT_DEFINITION
                        .error("cannot use generated column \"%s\" in column generation expression", read)
                        .withDetail("A generated column cannot reference another generated column.");
            }
        }
        Generation generation = new Generation(checked.text(), checked.shown(), checked.columns());
        new RuleTranslator(ddl.context(), table).generated(table.requireColumn(name), generation);
        ddl.redeclare(table, name, column -> column.withGeneration(generation));
    }

    /** Computes the column for the rows that are there. */
    void fill(Attribute column) {
        Generation generation = table.declared().column(column.name()).generation();
        Sql value = new RuleTranslator(ddl.context(), table).generated(column, Objects.requireNonNull(generation));
        ddl.add("UPDATE $1 AS $2 SET $3 = $4", ddl.qualify(table), ChangedTable.ROW, Sql.name(column.name()), value);
    }

    /** The generated columns that read this one. */
    Stream<String> readers(String column) {
        return table.declared().generations().entrySet().stream()
                .filter(entry -> entry.getValue().columns().contains(column))
                .map(Map.Entry::getKey);
    }

    void requireRetypable(Attribute column) {
        Optional<String> reader = readers(column.name()).findFirst();
        if (reader.isPresent()) {
            throw SqlState.FEATURE_NOT_SUPPORTED
                    .error("cannot alter type of a column used by a generated column")
                    .withDetail(
                            "Column \"%s\" is used by generated column \"%s\".".formatted(column.name(), reader.get()));
        }
    }
}
