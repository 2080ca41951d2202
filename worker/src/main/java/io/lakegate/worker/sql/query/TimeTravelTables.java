package io.lakegate.worker.sql.query;

import io.lakegate.protocol.value.BaseType;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.From;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A table with an AT clause. DuckDB knows its columns, but not what they were declared as, such as jsonb or an enum. */
final class TimeTravelTables {
    private TimeTravelTables() {}

    /** @param described the table's range, as DuckDB describes it with the clause */
    static RangeVariable declared(Context context, From.Table table, Sql clause, RangeVariable described) {
        Environment environment = context.environment();
        String text = context.withNulls(clause).text();
        Optional<Relation> present = environment.table(table.name());
        Optional<Relation> past = Optional.empty();
        int arrow = text.indexOf("=>");
        if (arrow > 0 && described.knowledge() == RangeVariable.Knowledge.DESCRIBED) {
            Sql point = Sql.verbatim(text.substring(arrow + 2, text.lastIndexOf(')')));
            String value = environment
                    .texts(Sql.of("SELECT coalesce(CAST($1 AS VARCHAR), '')", point))
                    .getFirst();
            // A parameter has no value yet, so the present stands in, as it does for DuckDB's description.
            past = value.isEmpty() ? present : environment.tableAt(table.name(), value);
        }
        List<Attribute> columns = past.map(Relation::columns).orElse(List.of());
        List<SqlType.Field> fields = new ArrayList<>(Output.fields(described.columns()));
        for (int i = 0; i < fields.size() && fields.size() == columns.size(); i++) {
            SqlType type = columns.get(i).type();
            if (!type.isOpaque()
                    && type.engineName().equals(fields.get(i).type().engineName())) {
                fields.set(i, new SqlType.Field(fields.get(i).name(), type));
            }
        }
        return RangeVariable.of(described.name(), fields, described.knowledge())
                // The table of that time may be gone, and with it what is known of its older types.
                .unfiltered(Set.of(BaseType.NUMERIC))
                .unfiltered(present.map(environment::widenedTypes).orElse(Set.of()));
    }
}
