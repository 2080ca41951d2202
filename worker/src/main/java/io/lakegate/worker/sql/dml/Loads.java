package io.lakegate.worker.sql.dml;

import io.lakegate.worker.sql.builtin.BuiltInRules;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.remedy.ParquetValues;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.types.SqlType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A table's rules, for rows that reach it by other ways than a translated statement. */
public final class Loads {
    private final Context context;
    private final RuleTranslator rules;

    public Loads(Environment environment, Relation table) {
        WriteTarget.requireTable(table);
        context = new Context(
                Lexer.statements("COPY").getFirst(), new Typing(BuiltInRules.RULES, environment, new HashMap<>()));
        rules = new RuleTranslator(context, table);
    }

    /** What to select from a query of DuckDB's whose rows go to a Parquet file. */
    public static Optional<String> forParquet(Environment environment, String query) {
        return ParquetValues.selectList(
                        new Typing(BuiltInRules.RULES, environment, new HashMap<>()), Sql.verbatim(query), false)
                .map(Sql::text);
    }

    /** Whether rows must be staged, because DuckDB would let one through that is to be refused. */
    public boolean needsStaging() {
        return rules.constrains(_ -> true);
    }

    /**
     * A query with all the table's columns. Those that are not given get their defaults.
     *
     * @param values by a column's name, in DuckDB's SQL over the rows
     * @param rows the name of those, as SQL
     */
    public Sql wholeRows(Map<String, Sql> values, String rows) {
        List<Attribute> given = values.keySet().stream()
                .map(name -> rules.table().requireColumn(name))
                .toList();
        return Inserts.inOrder(Inserts.select(rules, given, List.copyOf(values.values())), Sql.unchecked(rows), rows);
    }

    /** A value of a type that only DuckDB knows, as the column takes it. */
    public Sql stored(Sql value, String column) {
        return rules.stored(Value.of(value, SqlType.OPAQUE), rules.table().requireColumn(column))
                .sql();
    }

    /** Statements that fail if any of the table's rows breaks its rules. */
    public List<Sql> validations() {
        return Validations.afterWrite(context, rules.table());
    }

    public boolean hasKeys() {
        return !rules.enforcedKeys().isEmpty();
    }
}
